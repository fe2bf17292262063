# The words that give a sentence its structure. terms.py says what each kind of cue does.
cues:
  stop: [".", "!", "•", "0 )", "[ 0|a|b|c|d|e|i|ii|iii|iv )"]
  break: [;, but, however, although, though, while, whilst, whereas, yet, except (for), apart|aside from, other than,
    besides, otherwise, so|such that, with the exception of, there, nevertheless, therefore, thus, because, save for]
  comma: [",", "[", ")"]
  dash: ["-"]
  colon: [":", ": n"]
  and: [and, "&", as well as, plus, +]
  or: [or, nor, and / or, and or, /]
  versus: [versus, vs (.), v (.), alternatively]
  with: [with, with or|/ without, + / (-), w /, along|together|associated with, accompanied by, in addition to,
    causing, resulting in, containing]
  of: [of, changes of,
    resolution|removal|clearing|clearance|disappearance|discontinuation|withdrawal|resection|evacuation|explantation of]
  to: [to]
  in: [in, within, at, "on", involving, involves, affecting, throughout, into, inside, distends, fills, occupies]
  near: [over, overlying, overlies, overlie, near, adjacent to, behind, above, below, beneath, under, along, around,
    surrounding, projecting|projects|projected (over|on|upon), superimposed over|on|upon, from, by, between, beyond,
    beside, abutting, toward, towards, through, via, across, about,
    medial|lateral|superior|inferior|anterior|posterior|proximal|distal to, obscuring, obscures, short of, past,
    cm|mm . above|below|from, to the level of]
  over: [over, overlying, overlies, overlie, projecting|projects|projected (over|on|upon), to the level of]
  passes: [courses, passes]
  after: [after, following, since, despite, status post, s / p, post, given, in the setting|context|presence of,
    placement|insertion|introduction of, versus|vs (.) (the) prior|previous|yesterday, compared|relative to|with,
    in comparison to|with, secondary to the, due to the]
  link: [represent|represents|representing|reflect|reflects|reflecting|indicate|indicates|indicating,
    consistent|compatible with, in keeping with, c / w, due|secondary|related|attributable|owing to,
    indicative|characteristic|typical|diagnostic of, such as, including, e . g ., i . e ., combination of,
    to suggest|indicate|represent, corresponding|corresponds to, caused by, relate|relates to]
  which: [which, that, where]
  verb: [is, was, has, appears, remains, shows, showed, demonstrates, reveals, lies, ends, terminates, persists,
    measures, seems, seemed, appeared, looks, does, did, courses, extends, fills, passes, continues,
    projects (over|on), overlies, represents, reflects]
  plural_verb: [are, were, have, appear, remain, show, demonstrate, reveal, lie, terminate, persist, do, seem]
  the: [the]
  a: [a, an, some]
  pronoun: [this, it, these, they, one]
  relates: [appearance, appearances, associated, adjacent, surrounding, underlying, compressive, overlying, findings,
    finding]
  elsewhere: [prior, previous, previously, earlier, before, last, lateral, frontal, preceding, comparison, outside,
    yesterday]
  part: [tip, tips, one of, side port|hole, sidehole, portion, distal end|aspect|extent, course]

  negation: ["no", without, w / o, negative|neg|neg_. for, free|clear|devoid of, absence|lack of, sans, neither, nor, never,
    "- ve for", nothing, rather than, instead of, as opposed to, denies|denied|deny|denying,
    fails|failed to show|reveal|demonstrate|identify, unremarkable for, ruled out for, w o, failure of,
    (pertinent) negatives, not|don_t convinced|think|believe (that) (there_is|there_are)]
  not: [not, cannot, can t, no longer, isn|aren|wasn|weren|doesn|don|didn|hasn|haven|couldn t,
    unable|difficult|hard|impossible to]
  seen: [seen, identified, visible, visualized, present, evident, apparent, appreciated, demonstrated, noted, detected,
    observed, found, shown, appreciable, detectable, discernible, identifiable, perceptible, (left) in place|situ,
    confirmed, reproduced, "yes"]
  vaguely: [well, as well, as clearly, adequately, optimally]
  states: [enlarged, widened, elevated, raised, flattened, blunted, tortuous, unfolded, prominent, dilated, congested,
    calcified, shifted, deviated, increased, low]
  absent: [does|do|did not persist, absent, none, nil, negative, neg, ": n", free]
  suffix: [free, out]
  doubted: [if any|present]
  unassessed: [not assessed|evaluated|applicable, n / a, cannot be assessed|evaluated]
  than: [than]
  foreign: [kein, keine, keinen, ohne, nicht, pas de|d, aucun, aucune, absence de|d, avec, geen, zonder, ingen, senza, nessun,
    nessuna, no hay|se, sin, sem sinais|evidência, não]
  level: [upper, mid, middle, lower]
  lack: [absence|lack of]
  there: [there]
  returns: [residual, recurred, returned, reaccumulated, reappeared, reinserted]
  advised: [recommended, advised, suggested, indicated, required, warranted]
  exclude: [exclude, excluding, rule out, r / o, ruling out]
  excluded: [excluded, ruled out, excludable, discounted]
  gone: [resolved, removed, cleared, gone, disappeared, discontinued, withdrawn, taken|pulled|come|fallen out,
    is|are (now) out, explanted, evacuated, resected, excised, replaced by|with, exchanged for, d / c d|ed, dc d,
    extubated, extubation, reexpanded, re expanded, subsided, drained, pulled, out]
  going: [clearing of, tract|site of|from (a|the) prior|previous|former,
    resolution|removal|clearance|disappearance|discontinuation|withdrawal|resection|evacuation|explantation (of)]
  partly: [partial, partially, partly, nearly, almost, near complete|completely|total, incomplete, incompletely,
    largely, mostly, not (yet) completely|fully|entirely|totally, all but, some, slight, slightly, further, continued,
    gradual]
  planned: [should, must, will, to be, needs, until, ensure, assure, document, confirm, verify, before, prior to,
    awaiting, recommend, recommended, advise, advised, requires]
  probably: [probable, probably, prob (.), likely, presumed, presumably, presumptive, favored, favor, favors, favoring,
    strongly|highly|most suggestive|suspicious|concerning (of|for)]
  hedge: [possible, possibly, probable, probably, poss|prob (.), likely, may, might, could, can, maybe, perhaps,
    questionable, questionably, question (of), questioned, query, equivocal (for), suspected, suspect, presumed,
    presumably, presumptive, with or|/ without, + / (-), c / f, potential, potentially, suggested, suggestion (of),
    possibility (of), unlikely, doubtful, uncertain|unclear if|whether, whether, indeterminate for, favored, favor,
    favors, favoring, consideration, a concern, (be) considered, consider, "?", (in) the differential (diagnosis)]
  hedged_link: [strongly|highly|most suggestive|suspicious|concerning (of|for), suggest, suggests, suggesting,
    suggestive (of|for), suspicious|concerning|worrisome|worrying|concern|suspicion for|of,
    (the) differential (diagnosis|diagnoses|consideration|considerations) (would|also) includes|include|is|of, ddx,
    considerations|possibilities include, correlate|correlation (clinically) for, differential (diagnosis)]
  request: [evaluate|eval|assess|check|look|evaluation|assessment|screening|screen|monitor|workup (.) for, if,
    not assessed|evaluated, (in) case of, risk of|for, insensitive|sensitive|sensitivity (for|to), detection of,
    may|might|could|can (easily) obscure|mask|hide|miss,
    limits|limiting|precludes|precluding evaluation|assessment for|of]
  history: [year|yr|years old, yo, y / o, history|hx of, h / o, treated for, previous episode of]
  change: [change, changes, changed, difference, different, altered, alteration, improvement, progression,
    deterioration]
  compares: [(essentially|grossly) unchanged|stable|similar, as before]
  anything: [abnormality, abnormalities, disease, process, processes, finding, findings, pathology, nothing acute|new]
  all_clear: [negative chest|study|exam|examination|radiograph|cxr, nad, napd, nacpd,
    nothing acute|abnormal|significant|active]
  unreadable: [nondiagnostic, non diagnostic, uninterpretable, unreadable, not (of) diagnostic (quality),
    cannot be interpreted, inadequate|insufficient for diagnosis|interpretation|evaluation|assessment,
    inadequate|insufficient (diagnostic) quality, technically inadequate|unsatisfactory, not interpretable|readable]
  not_done: [cancelled, canceled, not (be) performed|done|obtained|acquired, no image|images|film|films,
    patient refused|declined, report pending|to_follow, pending report|dictation, dictation pending, no report,
    see (the) separate|other|ct report]
  adds: [also, additional, additionally, in addition, as well]
  # Dropped before parsing, so that "no definite evidence of" reads as "no".
  filler: [evidence, e / o, sign, signs, feature, features, definite, definitely, definitively, convincing,
    convincingly, obvious, clearly, entirely, completely, fully, totally, significant, significantly, substantially,
    appreciably, radiographic, radiographically, interval, any, been, be, being, now, currently, still, amount, degree,
    area, areas, region, regions, component, element, very, grossly, overall, relatively, somewhat, would, most,
    confidently, reliably, readily, overt, frank, discrete, suspicious, superimposed,
    reaccumulation|recurrence|redevelopment|return of (the),
    previously|recently seen|noted|described|demonstrated|identified|visualized|reported|present|observed, early,
    developing, development, essentially, either, all, subsequently, successfully, approx (.), dr ., cm, mm, size,
    sized, visibly, specific, much]

headers:
  findings: [(radiographic|imaging|chest) finding|findings, (final|original) report, report text, description,
    observations, interpretation, result, results, comment, comments,
    findings (and|/|&) impression|impressions|conclusion]
  impression: [(final) impression|impressions, conclusion, conclusions, opinion, summary, imp, assessment]
  addendum: [addendum, addenda, addended (report), amendment, amended report, correction, corrected report, erratum]
  history: [(clinical|patient|medical|relevant|brief) history|hx|indication|indications, "indication [ s )",
    clinical (information|info|details|question|data|notes|statement|context), question, symptoms, signs and symptoms,
    reason (for) (the|this) (exam|examination|study|request|referral), (underlying) medical condition, chief complaint,
    admitting|provisional|clinical|referring diagnosis, request, wet read, preliminary report, pmh]
  technique: [technique, comparison, comparisons, comparison study|studies|exam|film, exam, examination, procedure,
    study, views, prior, priors]
  closing: [recommendation, recommendations, "recommendation [ s )", notification, communication, signed by,
    dictated by, plan]

# Phrases that mean none of the findings whose words they hold, and words that only look like misspelt ones.
ignore: [mass effect, body mass, cystic fibrosis, chest|thoracic|abdominal|oral|glenoid cavity, soft tissue density,
  bone density, fat density, needle aspiration, contrast infiltration, breast density|shadow, tumor marker, icd 0,
  icd code, not only, gram negative, withdrawn by|to|into|slightly|approximately|about|0, pulled back,
  azygos|azygous lobe|fissure, air fluid level, urinary tract infection, foley|urinary catheter, injection, inflection,
  rejection, scanning, sparring, osteogenic, arteritis, concussion, simulator, clapping, starring, funding,
  upper airway, post contrast, post procedure, calcified cartilage, costochondral calcification, pleural line,
  low grade, high grade, lower than, higher than, out of,
  no prior|previous|comparison|old film|films|study|studies|imaging|exam|radiograph|radiographs,
  without contrast|comparison, not insignificant, absent|no|absence_of (peripheral) lung markings,
  in|since|from|of|on may, may 0, left after|behind, left|right (lateral) decubitus,
  left|right lateral view|film|radiograph|projection, clinical setting|correlation|concern|suspicion, social history,
  physical exam|examination, in size, cm|mm . in diameter|size|length, in appearance, in contour]

# Fragments of British spellings, and the American ones that the terms use.
spellings: {oedem: edem, oesoph: esoph, haem: hem, aemia: emia, paed: ped, aetiol: etiol, tumour: tumor, favour: favor,
  lisation: lization, lised: lized, artefact: artifact, metre: meter, calibre: caliber}
plurals: {apex: apices, hilum: hila, sulcus: sulci, pneumothorax: pneumothoraces,
  hydropneumothorax: hydropneumothoraces,
  hemothorax: hemothoraces, bronchus: bronchi, hemithorax: hemithoraces}
