# The words that give a sentence its structure. cue_kinds.py says what each kind of cue does.
cues:
  stop: [".", "!", "•", "0 )", "[ 0|a|b|c|d|e|i|ii|iii|iv )", a|b|c|d|e|ii|iii|iv ), full stop, new|next paragraph,
      newline, period new line, period, "if yes|abnormal|so :"]
  break: [;, but, however, although, though, while, whilst, whereas, yet, except (for), apart|aside from, other than,
    besides, otherwise, so|such that, with the exception of, there, nevertheless, therefore, thus, because, save for,
    ", only|just", i, we, ", as a|an|the", otherwise negative, nil else, and definite, instead, elsewhere than,
    anywhere but|except, save, bar, barring, excepting, with exception of, aside from, other then,
    beyond the known|previously|above|described, all but a|an, unlike the|on]
  comma: [",", "[", ")", ". ,", comma]
  dash: ["-"]
  colon: [":", ": n", "=", "? :", ": denied"]
  and: [and, "&", as well as, plus, +, as|so is|are|has|have|was|were|should|does|do,
    has|have spread|extended to]
  or: [or, nor, and / or, and or, /, . or|nor, nor can|could]
  versus: [versus, vs (.), v (.), alternatively, cannot|can_t be distinguished|differentiated from,
      indistinguishable from, difficult|hard|impossible to distinguish|differentiate from, ". vs|versus (.)",
      favored|preferred over, more likely than]
  with: [with, with or|/ without, + / (-), w /, along|together|associated with, accompanied by, in addition to,
    causing, resulting in, containing, plus, leaving, ±, patient with]
  of: [of, changes of,
      resolution|removal|clearing|clearance|disappearance|discontinuation|withdrawal|resection|evacuation|explantation of,
      most|much|majority|bulk of, has replaced, replaces, replacing, in place of, cleared of, case of,
      evidence|evid|sign|signs|support for, evid . of|for, e / o, part of, xxxx for,
      evidence|evid|sign|signs|feature|features|stigmata|manifestation|manifestations|proof|correlate of,
      hallmark|hallmarks|indicator|indicators|presence|development|demonstration|visualization|identification of,
      detection|confirmation|diagnosis|symptom|symptoms|complaint|complaints|pattern|picture|those|that of,
      area|areas|region|regions|focus|foci|patch|patches|degree|amount|element|component|episode|episodes of,
      pocket|pockets|locule|locules|collection|collections|band|bands|streak|streaks|rim|segment|segments of,
      accumulation|onset|form|kind|type|complication|complications|sequela|sequelae|source|site|sites of,
      one|two|some|half|many|several|few|component|portion|remainder of the, not all|every (of),
      shows|showed|demonstrates (complete|full|interval) resolution of]
  to: [to]
  in: [in, within, at, "on", involving, involves, affecting, throughout, into, enters, inside, distends, fills,
    occupies,
    that|those on|in|at, can|may (also) be seen in, on the other, has|have spread|extended to,
    above the gastroesophageal|ge junction, low in the svc|superior_vena_cava, fill, occupy, occupying, down the,
    entering, entered, intubates, intubating, cannulates, down into, gone down the]
  near: [over, overlying, overlies, overlie, near, adjacent to, behind, above, below, beneath, under, along, around,
      surrounding, projecting|projects|projected (over|on|upon), superimposed over|on|upon, from, by, between,
      beyond, beside, abutting, toward, towards, through, via, across, about,
      medial|lateral|superior|inferior|anterior|posterior|proximal|distal to, obscuring, obscures, short of, past,
      cm|mm . above|below|from, to the level of, next to, for, against, onto, upon, outside of, regarding,
      underneath, amid, alongside, inferior|superior|deep|superficial|next|close to, away|separate|distinct from,
      per, bordering, surrounds, abuts, drains the|a|an,
      displace|displaces|displacing|pushes|pushing|push|draws|pulls the,
      shifts|shifting|deviates|deviating|pulling the]
  over: [over, overlying, overlies, overlie, projecting|projects|projected (over|on|upon), to the level of]
  after: [after, following, since, despite, status post, s / p, post, given, in the setting|context|presence of,
      placement|insertion|introduction of, versus|vs (.) (the) prior|previous|yesterday, compared|relative to|with,
      in comparison to|with, secondary to the, due to the, in spite of, unlike, on|against a|the background of,
      during, on account of, in view|light of, owing to the, as a result of, by|from the time of, unless]
  link: [represent|represents|representing|reflect|reflects|reflecting|indicate|indicates|indicating,
      consistent|compatible with, in keeping with, c / w, due|secondary|related|attributable|owing to,
      indicative|characteristic|typical|diagnostic of, such as, including, e . g ., i . e ., combination of,
      to suggest|indicate|represent, corresponding|corresponds to, caused by, relate|relates to,
      to support|imply|signify|denote|reflect, specific|diagnostic|typical for,
      results|result|resulting|arises|arising from, attributed to, explained|produced by,
      turns|turned|proved|proves (out) to be, accounted for by, keeping with, favoring|favors (a) diagnosis of,
      is in fact, was in fact, corresponds_to|represents|is|reflects the nipple,
      not cause|caused|produce|produced|create|created|induce|result_in|resulted_in|lead_to|led_to|exert|causing|producing|exerting,
      is|represents the (anterior) end of the|a (first|anterior|0) rib, are the nipples]
  which: [which, that, where, having]
  verb: [is, was, has, appears, remains, shows, showed, demonstrates, reveals, lies, ends, terminates, persists,
      measures, seems, seemed, appeared, looks, does, did, courses, extends, fills, passes, continues,
      projects (over|on), overlies, represents, reflects, stays, contains, exhibits, displays, became, becomes, had,
      having, should be placed|inserted, suggests, indicates,
      was|were seen|present|noted|reported|described|visible|evident|in_place on|in|at (the) prior|previous|last|earlier|outside|admission|presentation,
      was|were present|seen|noted|there previously|yesterday|before|initially|earlier, is free, is free of|from,
      is (very) common|usually|often|sometimes, in question is|was]
  plural_verb: [are, were, have, appear, remain, show, demonstrate, reveal, lie, terminate, persist, do, seem, stay,
      contain, exhibit, see, identify, appreciate, detect, find, visualize, observe, discern, perceive, display,
      depict, look, notice, saw, prove, proves, complain, endorse, experience, experienced, experiencing, suffer,
      noticed, develop, elicit, constitute, resemble, resembles, look like, are free, are free of|from,
      are (very) common|usually|often|sometimes]
  the: [the, both the, one|two|some|half|many|several|few|component|portion|remainder of the, the whole|entire,
      half the]
  a: [a, an, some]
  pronoun: [this, it, these, they, one, new|second|fresh one, that|those on|in|at, another, others]
  relates: [appearance, appearances, associated, adjacent, surrounding, underlying, compressive, overlying, findings,
    finding]
  elsewhere: [prior, previous, previously, earlier, before, last, lateral, frontal, preceding, comparison, outside,
      yesterday, ago, admission, older, initial, original, baseline,
      january|february|march|april|june|july|august|september|october|november|december,
      old|older film|films|study|studies|radiograph|radiographs|images,
      was|were seen|present|noted|reported|described|visible|evident|in_place on|in|at (the) prior|previous|last|earlier|outside|admission|presentation,
      was|were present|seen|noted|there previously|yesterday|before|initially|earlier, clinically, initially,
      originally, by the resident|referrer|team|registrar,
      initial|preliminary|original|first read|report|interpretation,
      pre procedure|procedural|operative|op|biopsy|drain|insertion|treatment, preoperative, preprocedure,
      preprocedural, preop, pretreatment, morning, overnight, monday|tuesday|wednesday|thursday|friday|saturday|sunday,
      at the|that time, until now|today, ultrasound, on cytology, by the night|day|ward team,
      in|since|from|of|on may, jan|feb|apr|jun|jul|aug|sep|sept|oct|nov|dec]
  part: [0 ml|cc|liter|liters|litre|litres, tip, tips, one of, side port|hole, sidehole, portion, distal end|aspect|extent, course, one,
      of the two|three|four, most|much|majority|bulk|part of,
      one|two|some|half|many|several|few|component|portion|remainder of the, the whole|entire, half the,
      not all|every (of)]

  negation: ["no", without, w / o, negative|neg|neg_. for, free|clear|devoid of, absence|lack of,
      in (the) absence of, sans, neither, nor,
      never, "- ve for", nothing, rather than, instead of, as opposed to, denies|denied|deny|denying,
      fails|failed to show|reveal|demonstrate|identify, unremarkable for, ruled out for, w o, (pertinent) negatives,
      not|don_t convinced|think|believe (that) (there_is|there_are), free from,
      no|nothing trace|remnant|vestige (remains) of, nothing remains|is_left of,
      no hint|suggestion|suspicion|indication of, no findings|features of, argues|argue|speaks against,
      fail|fails|failed to confirm|detect|disclose, lacks, zero, excludes, rules out, inconsistent|incompatible with,
      mimic|mimics|mimicking|simulate|simulates|simulating, confused with, mistaken for,
      uncomplicated|unaccompanied by, negative study|exam|examination|radiograph|film for,
      negative with regard|respect to, none of the following (is|are) (present|seen|identified), unassociated with,
      not associated with, no residual|residue|residua|sequela|sequelae of,
      not persuaded|satisfied (that) there_is|there_are,
      not look|appear|seem as_though|as_if|like|that (there_is|there_are), no evidence|sign is found|seen|shown of,
      fail to show|reveal|demonstrate|identify, not complicated by, nor can|could, is|are xxxx of, know, with out,
      wo, nil evidence|sign|signs of, cannot|can_t|unable_to convince myself of, not convinced|persuaded of|by,
      neither|no (new) suggestion of, without development of, negative|neg re, non visualization of,
      nonvisualization of, no e / o, void of, minus,
      not believe|think|feel (that) there_is|there_are|this_is|this_represents|it_is,
      at no point|time is|was|are (there), not accompanied by,
      not cause|caused|produce|produced|create|created|induce|result_in|resulted_in|lead_to|led_to|exert|causing|producing|exerting,
      (please) disregard|ignore|delete|retract|withdraw|remove (the|my) (earlier|previous|above) mention|reference|description|comment|statement|diagnosis of|to|about|on,
      i retract|withdraw, no|nil|without sign|signs|evidence at all of, no trace is|was left of,
      no trace|sign|evidence is|was (now) seen|left|visible|found of, nothing is seen of, is|are free of|from,
      not|wouldn_t|don_t call|term|label|diagnose (this|it) (as), does|do not amount to, not amounting to,
      not meet|meeting (the) criteria for, not|don_t think|believe|feel (that) he|she|the_patient is_in|has, ø,
      n / e / o, no signs|sign|evidence whatsoever of]
  not: [not, cannot, can t, no longer, isn|aren|wasn|weren|doesn|don|didn|hasn|haven|couldn t,
      unable|difficult|hard|impossible to, not possible to, not able to, not yet, by no means, challenging to,
      ceased to be, xxxx longer, dont|doesnt|didnt|isnt|arent|wasnt|werent|hasnt|havent|cant|couldnt,
      not felt|thought|believed|deemed|judged, not support|supporting|report|note|confirm|favor,
      wouldn|shouldn|won|mustn t, wouldnt]
  seen: [seen, identified, visible, visualized, present, evident, apparent, appreciated, demonstrated, noted,
      detected, observed, found, shown, appreciable, detectable, discernible, identifiable, perceptible,
      (left) in place|situ, confirmed, reproduced, "yes", "[ + )", positive, recognized, depicted, displayed,
      redemonstrated, manifest, developed, recurred, occurred, occur, recur, reaccumulated, exist, exists, made out,
      discerned, can (also|still|again|now) be seen|appreciated|identified|visualized|noted|observed, can see,
      evidenced, verified, supported, substantiated, corroborated, replicated, come back, returned, reappeared,
      redeveloped, materialized, supervened, ensued, "[ y|yes )"]
  vaguely: [difficult|hard|challenging to, well, as well, as clearly, adequately, optimally]
  states: [enlarged, widened, elevated, raised, flattened, blunted, tortuous, unfolded, prominent, dilated,
      congested, calcified, shifted, deviated, increased, low, thickened]
  absent: [does|do|did not persist, absent, none, nil, negative, neg, ": n", free, not a feature, not borne out,
      "[ - )", disproved, refuted, lacking, nowhere (to_be) seen|found|visible, imperceptible, undetectable,
      invisible, inapparent, indiscernible, "- ve", is no more, ": false",
      no longer an|a issue|problem|concern|feature, not seen|visible|present|identified now|today or|nor,
      seen|visible no longer, not considered to be present, not (a) true finding,
      was|were (reported|described|dictated|mentioned|included) in error, is|was an error,
      was|were (an) overcall|overcalled, is|was not real, does|did not exist, is|was spurious,
      is|was incorrect|erroneous, should be disregarded|ignored|deleted, is|was (hereby) retracted,
      was|is a dictation|typographical|transcription|typing error, was|is a typo|mistake, is|was a false positive,
      is|was not borne out, was misreported|misread, no longer there, not there (any) (more|now|today),
      is no longer in the chest|esophagus|abdomen|airway,
      was|were (purely|merely|only) projectional|artifactual|technical|spurious,
      was|were due to (the) magnification|projection|rotation|technique, not in evidence, ": denied",
      not a consideration|possibility|diagnosis, "[ n )"]
  suffix: [free, out, uncertain, unclear]
  doubted: [if any|present, is|are|remains|remain uncertain|unclear|in_doubt, not possible, uncertain, unclear,
      but|though|although not confirmed|proven|certain|definite|definitive|conclusive, unconfirmed,
      may|might|could|can (also) be hiding|hidden|concealed|masked|contributing|contributory|responsible|coexistent|superimposed,
      may|might|could|can (also) coexist|contribute,
      may|might|could|can|would (also) look|appear (the) same|similar|identical,
      may|might|could|can|would (also) have|give|produce|cause|create|explain|account_for this|a_similar|the_same|these,
      ": uncertain|indeterminate|unclear|inconclusive",
      may|might|could (also) accompany|explain|account_for|be_forming|be_the_cause, is a differential,
      is|was queried, is|are implied, cannot be said to be absent, is|are queried]
  unassessed: [not assessed|evaluated|applicable, n / a, cannot be assessed|evaluated,
      placement|insertion (is|may_be|should_be|would_be) recommended|advised|required|needed|considered|suggested|indicated,
      by history, in the past,
      may|might|could|can (easily) be missed|overlooked|occult|undetected|radiographically_occult,
      was|is raised|queried|suspected|questioned by the (referring) team|clinician|referrer|gp|physician,
      raised by the (referring) team|clinician|referrer|gp|physician, per (the) history, in childhood, as a child,
      is a (common|serious|medical|lung|general) condition|term|word|illness, refers to, is when|defined_as]
  than: [than]
  there: [there]
  returns: [residual, recurred, returned, reaccumulated, reappeared, reinserted, new|second|fresh one, another,
      replaced, resited, reintroduced, recurrence, is back, confirmed, proven, verified, come|came|comes back, others,
      are back, refilled, reformed, redeveloped, recollected, residue, residuum, remnant,
      some remaining|persisting|remains]
  advised: [recommended, advised, suggested, indicated, required, warranted,
      placement|insertion (is|may_be|should_be|would_be) recommended|advised|required|needed|considered|suggested|indicated,
      planned, scheduled, pending, by history, in the past, needed, necessary, recommend, advise, consider,
      (may|might|could|can) be considered, should be placed|inserted,
      may|might|could|can (easily) be missed|overlooked|occult|undetected|radiographically_occult,
      was|is raised|queried|suspected|questioned by the (referring) team|clinician|referrer|gp|physician,
      raised by the (referring) team|clinician|referrer|gp|physician, per (the) history, in childhood, as a child,
      adv (.), is a (common|serious|medical|lung|general) condition|term|word|illness, refers to, is when|defined_as,
      awaited, anticipated]
  tells_apart: [distinguish, differentiate, distinguishing, differentiating,
    cannot|difficult_to|hard_to|impossible_to|not_possible_to|unable_to distinguish|differentiate]
  exclude: [exclude, excluding, rule out, r / o, ruling out, rule, confirm|diagnose or|nor exclude|rule_out]
  excluded: [excluded, ruled out, excludable, discounted, confirmed|diagnosed or|nor excluded|ruled_out, dismissed,
    can (now) be (confidently|safely|reliably) excluded|ruled_out, ruled in or out, excl]
  gone: [resolved, removed, cleared, gone, disappeared, discontinued, withdrawn, taken|pulled|come|fallen out,
      is|are (now) out, explanted, evacuated, resected, excised, replaced by|with, given way to, exchanged for,
      d / c d|ed, dc d, extubated, extubation, reexpanded, re expanded, subsided, drained, pulled, out, reabsorbed,
      resorbed, absorbed, vanished, settled, abated, dissipated, cleared up, gone away, dissolved, retrieved,
      extracted, dced, decannulated, reinflated, re inflated, eliminated, used to be, dried up,
      undergone|shows|demonstrates (complete|full|interval) resolution, took out, pull, converted to,
      is|are all|both out, completely|fully|totally|entirely regressed|receded, taken away|off, melted|faded away,
      is a thing of the past, dcd, decannulation, (has|have) left no trace, healed completely|without_trace,
      run its course, is|are history, disappearing completely, relocated, been repaired, was repaired, wedged out,
      shelled out, is a matter of history, re aerated, reaerated, reopened, re opened, recruited,
      tapped|drained|aspirated (to) dry|dryness]
  going: [clearing of, tract|site of|from (a|the) prior|previous|former,
    resolution|removal|clearance|disappearance|discontinuation|withdrawal|resection|evacuation|explantation (of),
    resorption|reabsorption|extraction|elimination of, former, has replaced, replaces, replacing, in place of,
    cleared of, shows|showed|demonstrates (complete|full|interval) resolution of]
  partly: [partial, partially, partly, nearly, almost, near complete|completely|total, incomplete, incompletely,
    largely, mostly, not (yet) completely|fully|entirely|totally, all but, some, slight, slightly, further, continued,
    gradual, minimal, mild, modest, slow, ongoing, continuing, progressive, virtually, practically, considerably,
    in part, far from, not quite, hardly, scarcely, barely, inadequately, inadequate, poorly, insufficiently,
    unsuccessful, unsuccessfully, attempted, attempt at, failed, half, suboptimally]
  planned: [should, must, will, to be, needs, until, ensure, assure, document, confirm, verify, before, prior to,
    awaiting, recommend, recommended, advise, advised, requires, pre, about to, due for, plan, planning, have expected,
    expect, hope, hoped, would have]
  probably: [probable, probably, prob (.), likely, presumed, presumably, presumptive, favored, favor, favors, favoring,
    strongly|highly|most suggestive|suspicious|concerning (of|for)]
  hedge: [possible, possibly, probable, probably, poss|prob (.), likely, may, might, could, can, maybe, perhaps,
      questionable, questionably, question (of), questioned, query, equivocal (for), suspected, suspect, presumed,
      presumably, presumptive, with or|/ without, "+ / (-)", c / f, potential, potentially, suggested,
      suggestion (of), possibility (of), unlikely, doubtful, uncertain|unclear if|whether, whether,
      indeterminate for, favored, favor, favors, favoring, consideration, a concern, (be) considered, consider, "?",
      (in) the differential (diagnosis), wonder|wondered (about|if|whether), hint|hints|impression_is|exclusion of,
      conceivable, conceivably, plausible, plausibly, dubious, debatable, borderline|suspect for, in question,
      cannot say|tell|determine (if|whether), not|cannot_be|can_t_be sure|certain|confident (about|of|if|whether),
      not clear|known if|whether,
      difficult|hard|impossible|unable to be sure|certain|confident (about|of|if|whether),
      difficult|hard|impossible|unable to say|tell|know|determine if|whether,
      uncertain|unsure|unclear|uncertainty|doubt about|as_to|regarding, unsure, chance|likelihood|probability of,
      another option, not|cannot_be|can_t_be sure|certain|confident that, not unlikely, may or may not,
      (be) kept|borne in mind, of concern, a worry, among the possibilities, alternative (explanation|diagnosis),
      leading diagnosis|consideration, inconclusive for, doubt, improbable, susp (.), "? ?",
      cannot say that there is no, suspicious appearance|appearances for,
      cannot|difficult_to|hard_to|impossible_to|not_possible_to|unable_to distinguish|differentiate (between),
      concern|concerned|worry|worried|suspicion|suspicious that, concern|worry is (for), impression of a|an,
      presence or absence of, cannot be determined|established whether|if, hints at, supposed, "±",
      not allow|permit (the) exclusion of, may|might|could|can be considered, not|t know if|whether,
      cannot be sure that there is no, seemingly,
      difficult|hard|impossible to be sure|certain (that) there isn_t|is_not|is_no]
  hedged_link: [strongly|highly|most suggestive|suspicious|concerning (of|for), suggest, suggests, suggesting,
      suggestive (of|for), suspicious|concerning|worrisome|worrying|concern|suspicion for|of,
      (the) differential (diagnosis|diagnoses|consideration|considerations) (would|also) includes|include|is|of, ddx,
      considerations|possibilities include, correlate|correlation (clinically) for, differential (diagnosis),
      can|may (also) be seen with|in, s / o, suggestive evidence|signs of,
      raises|raising|raise (the) possibility|concern|suspicion|question of|for, d / d, dd,
      correlate (clinically) as to, correlate (clinically) to exclude]
  request: [evaluate|eval|assess|check|look|evaluation|assessment|screening|screen|monitor|workup (.) for, if,
      not assessed|evaluated, (in) case of, risk of|for, insensitive|sensitive|sensitivity (for|to), detection of,
      may|might|could|can (easily) obscure|mask|hide|miss,
      limits|limiting|precludes|precluding evaluation|assessment for|of,
      referred|admitted|presents|presented|presenting|sent with|for,
      requested|ordered|obtained|performed|taken|done|referred to exclude|rule_out|assess|evaluate,
      requested|ordered|obtained|performed|taken|done because_of|for,
      normal|negative (chest) radiograph|film|x_ray|study does not exclude|rule_out, asked to exclude|rule_out,
      search|searching|looking|surveillance for, watch|observe for, please exclude|rule_out|assess|evaluate,
      needs|requires a|an, consider|recommend|suggest|advise placing|inserting|placement_of|insertion_of,
      request|referral is|was for, booked|scheduled for,
      team|clinician|referrer|gp suspects|suspected|queries|queried,
      x_ray|x_rays|radiograph|radiographs|radiography|test|xray can|may (help) show|detect|reveal|diagnose|find|identify,
      used|helps|help|done (to) diagnose|detect|find|look_for|check_for,
      can|may help (to) diagnose|detect|find|identify, may|might not show|detect|reveal|demonstrate,
      x_ray|x_rays|radiograph|radiographs|radiography cannot|do_not|does_not|can_not (always) detect|exclude|rule_out|show_all,
      conditions|problems|diseases|illnesses such_as|like|including, should (the) patient develop, in the event of,
      to prevent|avoid, predisposes|predispose|predisposing to, prophylaxis for|against, at risk of|for,
      monitoring for, protocol for, cannot assess|evaluate for,
      assessed|evaluated|screened|examined|checked|searched|scrutinized|inspected for,
      clinical|clinically (is) concern|suspicion|question|query|suspected (for|of),
      the clinical (is) concern|suspicion|question|query (for|of), words|terms such_as|like, the term,
      smoking causes|can_cause|increases, can|may be used to, symptoms of which, common causes of,
      information about|on, leaflet about|on, learn more about, questions about,
      you|your (doctor) develop|notice|experience|may_have|might_have, test|tests for, tested for,
      the query|question (raised|asked) was|is (of|whether), asked about|regarding,
      limits|limiting|limit|hinders|reduces|precludes|impairs (the) detection|sensitivity|visualization of|for,
      limited for, limited evaluation|assessment|sensitivity for,
      suboptimal|inadequate for detecting|assessing|evaluating]
  history: [year|yr|years old, yo, y / o, history|hx of, h / o, treated for, previous episode of,
      patient with|had|has_had (a) prior|previous|past|remote, past history of, history|indication is|was,
      requisition|referral|request|referrer|history mentions|states|describes|reports, after the|a recent,
      known to have had, clinical|medical|patient history|indication of|is|was,
      prior|previous|earlier|last|old|outside|preceding|initial|admission|comparison|yesterday_s study|film|radiograph|exam|examination|x_ray|cxr|ct|scan|imaging|report showed|demonstrated|revealed|reported|described|had|mentioned|suggested,
      prior|previous|earlier|last|old|outside|preceding|initial|admission|comparison|yesterday_s studies|films|radiographs|images|chest_radiograph|chest_film|chest_x_ray showed|demonstrated|revealed,
      yesterday_s|previous|prior|old|earlier study|film|radiograph|films had shown,
      previously|yesterday|initially|earlier there was|were, there was|were previously|initially|formerly,
      there had|used_to been|be, "prior|previous|earlier|last|old study|film|radiograph|exam (,) there was|were",
      previously showed|demonstrated|had, patient (previously) had, recovered|recovering from, known case of,
      k / c / o, survivor of, previous bout|attack of, on admission there was|were,
      years|months|weeks|year|month|week ago there was|were, the clinically suspected|queried|questioned,
      what was (previously|initially) thought|felt|taken|reported|described|called to_be|as|for, what looked like,
      what appeared to be,
      was|were seen|present|noted|reported|described|visible|evident|in_place on|in|at (the) prior|previous|last|earlier|outside|admission|presentation,
      was|were present|seen|noted|there previously|yesterday|before|initially|earlier,
      status_post|s_/_p|post (successful|prior|previous) drainage|treatment|evacuation of|for,
      last month|year|week|winter s, old records|notes mention|show|describe, treated in 0 for, previously treated,
      past episode of, follow up of treated, used to have, once had, recovered from, cured of, completed treatment for,
      what was called|termed|labeled|labelled|read_as|interpreted_as,
      what had been called|described_as|reported_as|thought_to_be, repaired, repair of, previous repair of,
      in remission from, post treatment for, operated for, surgery for, resection for, in 0 there was|were,
      not known to have, last week|month|year|time there was|were, at presentation|diagnosis|birth there was|were,
      yesterday s film|study|radiograph had, before surgery|treatment|drainage there was|were,
      has|have (previously) had a|an, had had]
  change: [change, changes, changed, difference, different, altered, alteration, improvement, progression,
    deterioration, grown, growth, shrunk, progressed, alter, differ, differs, progress]
  compares: [(essentially|grossly) unchanged|stable|similar, as before]
  anything: [abnormality, abnormalities, disease, process, processes, finding, findings, pathology,
      nothing acute|new, anomaly, anomalies]
  adds: [also, additional, additionally, in addition, as well, other, further, second, elsewhere, else, overlooked,
      omitted, missed, too, significant, suspicious, superimposed, frank, overt]
  today: [this, today, current, present study|exam|examination|film|radiograph, no longer,
      not seen|visible|present|identified now|today or|nor, tonight]
  both: [both, each]
  likewise: [as|so is|are|has|have|was|were|should|does|do, along|together with, nor can|could]
  referral: ["?", query, patient with, case of, staging, follow up (of), followup (of), f / u, assess, evaluate]
  except: [except (for), apart|aside from, other than, with the exception of, save for, elsewhere than,
      anywhere but|except, save, bar, barring, excepting, with exception of, aside from, other then,
      beyond the known|previously|above|described, all but a|an, besides, unlike the|on]
  # Dropped before parsing, so that "no definite evidence of" reads as "no".
  filler: [evidence, sign, signs, feature, features, definite, definitely, definitively, convincing, convincingly,
      obvious, clearly, entirely, completely, fully, totally, significant, significantly, substantially, appreciably,
      radiographic, radiographically, interval, any, been, be, being, now, currently, still, amount, degree, area,
      areas, region, regions, component, element, very, grossly, overall, relatively, somewhat, would, most,
      confidently, reliably, readily, overt, frank, discrete, suspicious, superimposed,
      reaccumulation|recurrence|redevelopment|return of (the),
      previously|recently seen|noted|described|demonstrated|identified|visualized|reported|present|observed, early,
      developing, development, essentially, either, all, subsequently, successfully, approx (.), dr ., cm, mm, size,
      sized, visibly, specific, much, ">", "<", really, actually, truly, certainly, absolutely, conclusively, safely,
      altogether, whatsoever, wholly, simply, unequivocally, quite, evid (.), any trace|remnant|hint|suggestion of,
      sig|signif|def|obv|assoc|adj|prev|esp|appx|fr|pt|mr|mrs|ms|prof ., "true", actual, real, clear cut, definitive,
      unequivocal, conclusive, described|noted|mentioned|reported|stated above|below,
      above described|noted|mentioned|reported, aforementioned, re accumulation|development|appearance of (the),
      reappearance of (the)]
  evidence: [evidence|evid|sign|signs|support for, evid . of|for, e / o, absence|lack of,
      represent|represents|representing|indicate|indicates|indicating, consistent|compatible with, in keeping with,
      c / w, indicative|characteristic|typical|diagnostic of, such as, including, e . g ., i . e .,
      to suggest|indicate|represent, to support|confirm|imply|signify|denote|diagnose|reflect,
      specific|diagnostic|typical|definite|convincing for, xxxx for, deep sulcus (sign), continuous diaphragm (sign),
      meniscus sign, visceral pleural line|edge, rigler (s) sign, football sign, spinnaker (sail) sign,
      golden s sign, luftsichel (sign),
      evidence|evid|sign|signs|feature|features|stigmata|manifestation|manifestations|proof|correlate of,
      hallmark|hallmarks|indicator|indicators|presence|development|demonstration|visualization|identification of,
      detection|confirmation|diagnosis|symptom|symptoms|complaint|complaints|pattern|picture|those|that of,
      lung edge, double diaphragm sign, ring shadow|shadows]

# What a phrase says of the report itself.
notices:
  slip: [correction, sorry, i mean|meant, scratch|strike|delete|make|correct that, or rather, excuse|pardon me,
      (my) apologies, oops, no wait, that should be|read, i should say, my mistake, beg your pardon,
      should (have) read|say|state|said|stated, "no , make|scratch|strike that", "no (,) sorry", "no , i mean",
      "no , wait", scrap|cancel that, beg pardon]
  foreign: [kein, keine, keinen, ohne, nicht, pas de|d, aucun, aucune, absence de|d, avec, geen, zonder, ingen,
    senza, nessun, nessuna, no hay|se, sin, sem sinais|evidência, não]
  unreadable: [nondiagnostic, non diagnostic, uninterpretable, unreadable, not (of) diagnostic (quality),
    cannot be interpreted, inadequate|insufficient for diagnosis|interpretation|evaluation|assessment,
    inadequate|insufficient (diagnostic) quality, technically inadequate|unsatisfactory, not interpretable|readable]
  not_done: [cancelled, canceled, not (be) performed|done|obtained|acquired, no image|images|film|films,
    patient refused|declined, report pending|to_follow, pending report|dictation, dictation pending, no report,
    see (the) separate|other|ct report, did not attend, images|study unavailable]
  withdrawn: [wrong|different|another|incorrect patient,
    disregard|ignore (the) above|previous|prior|original|earlier|preceding (report),
    report (above) is|was withdrawn|retracted|void, report (above) was dictated|issued|entered|signed in error,
    wrong|incorrect study|images|film|exam]
  ratio: [cardiothoracic ratio, ctr, cardiothoracic index, c / t ratio, ct ratio, cardio thoracic ratio]
  homonym: [icd, drain, wire, wires, line, blood]
  # One kind of a finding. An addendum that denies it removes no other kind.
  subtype: [hemothorax, hemothoraces, htx, empyema, chylothorax, pyothorax, hydropneumothorax, hemopneumothorax,
      pyopneumothorax, loculated fluid (collection), flail (chest|segment), compression|wedge|burst fracture,
      greenstick,
      collapse, collapsed, abscess, honeycombing, air bronchogram|bronchograms, kerley (a|b) (line|lines), bleb, blebs,
      pneumatocele, (cardiac|pericardial) tamponade, pneumopericardium, metastasis, metastases, mets,
      metastatic disease, lymphoma, mesothelioma, lymphangitic spread, carcinomatosis, pleural plaque|plaques,
      (pulmonary|lung) contusion|contusions, ground_glass|groundglass (opacity|opacities), white_out, whiteout,
      miliary pattern|disease|spread, bronchopneumonia, pneumonitis, aneurysm, deep sulcus (sign), bowel obstruction]
  # Below the findings, the text from one of these to the next header is a leaflet.
  leaflet: [what is|are|causes a|an, this report|information|section|leaflet|summary is (intended|meant|written) for,
      frequently asked questions, for more information, dear patient, understanding your, your results explained,
      you may see|notice|read (the) words|terms, message from your]
  # A sentence with one of these says nothing of this film, unless it gives a side, a place or a size.
  general: [guideline, guidelines, people, patients, smokers, is|are (very) common|usually|often|sometimes,
      you may|might|should|can|will, seek (urgent|immediate) medical|urgent|immediate|emergency,
      call|contact|see|ask|tell your, talk|speak to|with your, can be (a) sign|signs|symptom|symptoms,
      is a test|picture, are tests|pictures]

# A word that takes another meaning beside one of some words or organs, unless one of others is in its sentence too.
homonyms:
  icd:
    means: intercostal drain
    beside: right rt bilateral b pleura intercostal ics lung pneumothorax hydropneumothorax pyopneumothorax effusion
      empyema hemothorax hemopneumothorax expansion expanded reexpanded re clamped draining subcutaneous surgical tip
    unless: lead leads wire wires electrode electrodes generator device chamber atrium ventricle pacemaker pacer
      biventricular pectoral subclavian heart cardiomegaly implantation implanted
  drain:
    means: chest drain
    beside: pneumothorax hydropneumothorax hemothorax empyema pleura fissure apex intercostal hemithorax
    unless: mediastinum pericardium abdomen wound surgical axillary breast biliary to
  wire:
    means: sternal wires
    beside: sternum sternotomy cabg
    unless: pacing pacemaker pacer epicardial
  line:
    means: central line
    beside: jugular subclavian ij ijv brachiocephalic
    unless: picc catheter cvc central arterial artery skin pleura port
  blood:
    means: hemothorax
    beside: pleura hemithorax layering
    unless: flow vessels vessel pressure

headers:
  findings: [(radiographic|imaging|chest) finding|findings, report text, description, observations, interpretation,
      result, results, comment, comments, findings (and|/|&) impression|impressions|conclusion, (original) report]
  impression: [conclusion, conclusions, opinion, summary, imp, assessment, "conclusion|impression [ s )",
      final|radiological|radiologic|radiographic diagnosis, impression|impressions, impn, inference]
  addendum: [addendum, addenda, addended (report), amendment, amended report, correction, corrected report, erratum,
      scratch|strike that, supplementary|revised|amended report|impression|findings, addendum report|note, late entry,
      delete|cancel|disregard|ignore that]
  history: [(clinical|patient|medical|relevant|brief) history|hx|indication|indications, "indication [ s )",
      clinical (information|info|details|question|data|notes|statement|context), question, symptoms,
      signs and symptoms, reason (for) (the|this) (exam|examination|study|request|referral),
      (underlying) medical condition, chief complaint, admitting|provisional|clinical|referring diagnosis, request,
      pmh, ordering|working|primary|preoperative|order|associated diagnosis|diagnoses,
      (past) medical|surgical history, clinical (summary|background|findings|problem|presentation),
      presenting complaint, complaint, indication|indications for (the) exam|examination|study,
      reason for (the) order|imaging|visit|procedure|x_ray, hpi, reason for (the) consultation|consult|investigation,
      question|questions to be answered, icd 0 (code|codes), icd|diagnosis|billing code|codes,
      patient information|education|instructions|leaflet|note|summary,
      information|note|notes|message|advice for|to (the) patient|patients,
      about this|your test|exam|examination|report|x_ray|results, what (does) this mean|means, disclaimer,
      general information, c / o, clinical profile|impression|features|concern|suspicion,
      referral (note|reason|diagnosis), lay summary, glossary, clinical query|note, chief complaints, complaints,
      for (the) patient|patients, patient friendly summary|report, plain language summary, in plain english|words,
      what this means for you]
  technique: [technique, comparison, comparisons, comparison study|studies|exam|film, exam, examination, procedure,
    study, view, views, prior, priors]
  closing: [recommendation, recommendations, "recommendation [ s )", notification, communication, signed by,
      dictated by, plan, advice, action, actions, electronically signed (by),
      reported|verified|authorized|authorised|approved|transcribed by, attestation, advise, signed, signature,
      consultant|reporting radiologist, digitally signed (by), read by, interpreted by, typed by]
  final: [final report|impression|interpretation|read|reading|findings|result|opinion|conclusion,
    attending (radiologist) report|impression|interpretation|read|review|overread,
    official|definitive|formal|verified|consultant report|read|interpretation, final]
  provisional: [provisional|preliminary|prelim|interim|draft|resident|overnight|initial (findings) impression|report|read|reading|interpretation|result|opinion,
    provisional|preliminary findings, wet read|reading, pfi, prelim,
    ed|er|emergency (physician) impression|interpretation|read,
    ai|cad|algorithm|automated (triage) result|output|flag|read|impression|findings,
    radiographer (s) comment|impression, red dot, ed|er provisional|preliminary read|report|impression, preliminary,
    provisional]

# Phrases that mean none of the findings whose words they hold, and words that only look like misspelt ones.
ignore: [not merely|simply|solely|purely|exclusively,
    hard|difficult|impossible not to see|notice, non resolution|clearance|clearing, wrong|incorrect to say (that) there is|are no,
    not seen|present|found in isolation, not seen|visible|evident unless|until,
    mass effect, body mass, cystic fibrosis, abdominal|oral|glenoid cavity, bone density,
    fat density, needle aspiration, contrast infiltration, breast density|shadow, tumor marker, gram negative,
    withdrawn by|to|into|slightly|approximately|about|0, pulled back, azygos|azygous lobe|fissure,
    urinary tract infection, foley|urinary catheter, injection, inflection, rejection, scanning, sparring,
    osteogenic, arteritis, concussion, simulator, clapping, starring, funding, upper airway, post contrast,
    post procedure, calcified cartilage, costochondral calcification, low grade, high grade, lower than, higher than,
    out of, no prior|previous|comparison|old film|films|study|studies|imaging|exam|radiograph|radiographs,
    without contrast|comparison, not insignificant, may 0,
    is|was|are|been|tract|space left after, left behind,
    left|right (lateral) decubitus, left|right lateral view|film|radiograph|projection, clinical setting|correlation,
    social history, physical exam|examination, in size, cm|mm . in diameter|size|length, in appearance, in contour,
    excluded from, in size|extent or|and density, in density, nothing but,
    no|without|beyond|little question|doubt (that), has drained the|a,
    replaced|exchanged by|with|for a new|larger|smaller one, withdrawn a_little|somewhat|further|partially,
    cardiac|pericardial|epicardial fat (pad), no (obvious|clear|apparent|definite) cause|explanation|reason for,
    withdrawn from the right|left, is|are out of, et al, peripheral|pedal edema, peritoneal effusion,
    tracheal collapse, r . n, on the other hand, frontal|pa|ap and|or|/ (the|on_the) lateral, no mistaking,
    not absent, no denying, where none was|were, both (the) frontal|pa|ap and (the) lateral,
    both views|projections|films|images, or otherwise, previously intubated|malpositioned|misplaced|kinked|coiled,
    which|that had resolved|cleared,
    renal|respiratory|kidney|liver|hepatic|organ|hardware|device|lead|graft|implant|treatment failure,
    i|we|to|not|me|us|t|you|they|please know, courses|passes|coursing|passing in|within|down (the) esophagus,
    no less|fewer than, not unexpectedly|surprisingly, no wonder|surprise|matter, negative pressure,
    drained by|via|through|with, being drained|removed|evacuated|resected, "0 and|&|to|/ 0", "0 , 0 (,) and|& 0",
    "0 , 0 , 0 (,) and|& 0",
    first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh and|to|through third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth,
    first and|to second, confirms|confirming|confirm the (clinically|clinical) suspected|suspicion_of|diagnosis_of,
    right|left to left|right, left alone|untreated, right away|now, all right, dr (.) no, free flap,
    lead apron|shield, heart failure clinic|team|service|nurse, cancer center|centre|clinic|pathway|team|screening,
    tb clinic|screening|contact, pneumonia vaccine|vaccination, fracture clinic, in the or,
    further review|inspection|evaluation|assessment|imaging, on second look|review|thought|thoughts, ca 0,
    mass screening, gastric|stomach air|gas (bubble), bowel gas (pattern), artificial intelligence,
    inflammatory|tumor markers, collapse of (the) patient, thymic sail (sign), stress test, port site|sites,
    not only, failure of|to, wedged distally|in|into, wedge position|pressure,
    period of,
    postoperative|neonatal|newborn|time|this|that|same|short|long|interval|week|month|day|year|hour|perioperative|a|the period,
    no (longer) (any) doubt|question about|as_to|regarding, no longer (any|in) doubt, has|have left a|an|some,
    drained of, none the smaller|better|worse|less,
    not insubstantial|inconsiderable|inconsequential|unimportant|trivial|negligible,
    no comparison|comparisons|prior|priors|history (study|studies|film|films|imaging) available|provided|given|supplied,
    "bed|film|case|rib|room|ward|id|reg|serial|op|ip|ref|image|uhid|ray no (.|:) 0",
    patient|child|baby (lying|positioned|turned|nursed) on (the|his|her|their) left|right (side),
    left|right side down|up|dependent, left|right handed, bb marker, marker bb, left|right (side) marker, r|l marker,
    left|right anterior|posterior oblique, was|were clear|normal yesterday|previously|before|earlier|initially,
    previously clear|normal, was|were previously clear|normal, not (very) much,
    wrong|incorrect to say|report that there is no,
    cuff (is|appears) overinflated|hyperinflated|overdistended|over_inflated,
    radiopaque|radio_opaque marker|line|tip|stripe, ex vacuo, radio opaque, hour glass, cannot be denied (that),
    message|voicemail|messages (was|has_been) left, left a message|voicemail]

# Fragments of British spellings, and the American ones that the terms use.
spellings: {gastroesoph: gastroesoph, oedem: edem, oesoph: esoph, haem: hem, aemia: emia, paed: ped, aetiol: etiol,
    tumour: tumor, favour: favor,
  lisation: lization, lised: lized, artefact: artifact, metre: meter, calibre: caliber}
plurals: {apex: apices, bulla: bullae, hilum: hila, sulcus: sulci, pneumothorax: pneumothoraces,
  hydropneumothorax: hydropneumothoraces,
  hemothorax: hemothoraces, bronchus: bronchi, hemithorax: hemithoraces}
