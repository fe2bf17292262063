# What findings are said across words with: an organ and an attribute ("the heart is mildly enlarged").
# An organ covers its own terms and those of its locations in modifiers.yaml.
organs:
  lung:
    terms: [lung (field|parenchyma), pulmonary, parenchyma, parenchymal, lobe, hemithorax, lung zone, lungfield,
      pulm, hemi thorax]
    locations: [apex, upper_lobe, middle_lobe, lingula, lower_lobe, upper_zone, mid_zone, lower_zone, base,
      retrocardiac, cardiophrenic_angle]
  hemithorax: {terms: [hemithorax, hemi thorax, thoracic|chest cavity, subpulmonic, subpulmonary, apicolateral,
      interlobar]}
  lung_volume: {terms: [(lung|pulmonary|inspiratory) volume]}
  interstitium: {terms: [interstitium, interstitial, (interstitial|lung|bronchovascular|pulmonary) marking,
      broncho vascular marking, bronchovascular|lung pattern, bv marking]}
  vessels:
    terms: [(pulmonary) vasculature|vascularity|vessel, (pulmonary) vascular (marking|pattern),
      pulmonary vein|venous, pulmonary (blood) flow, upper lobe vessel|vein]
  bronchi: {terms: [bronchus, bronchial (wall), airway]}
  pleura: {locations: [pleura]}
  heart:
    terms: [heart|cardiac (size|silhouette|shadow|contour|outline), cardiopericardial silhouette,
      cardiothoracic ratio, ctr, cardiothymic silhouette|shadow|contour, cardio thoracic ratio, ct ratio,
      cardia size|shadow, transverse cardiac diameter, hart (size), cardiothoracic index,
      cardiopericardial (shadow|outline|contour), c / t ratio, ct index]
  heart_border: {terms: [heart|cardiac border|margin]}
  chamber: {locations: [atrium, ventricle]}
  cardiomediastinum: {terms: [cardiomediastinal|cardio_mediastinal (silhouette|contour|shadow|outline),
    cardiomediastinum]}
  mediastinum: {terms: [mediastinal contour|silhouette|structure|width|outline, thymus, thymic lobe],
      locations: [mediastinum]}
  hilum: {terms: [hilar contour|silhouette|structure|shadow], locations: [hilum]}
  pericardium: {terms: [pericardium, pericardial (sac|space|cavity), pericardiac, peri cardial]}
  lymph_node: {terms: [(lymph) node, lymph, nodal, lymphnode, ln]}
  bowel: {terms: [(small|large) bowel, colon, colonic, gastric bubble, bowel|intestinal loop|loops,
      loop|loops of (small|large) bowel|intestine|colon, gas|air filled (bowel) loop|loops, stomach bubble],
      locations: [stomach]}
  abdomen: {terms: [liver, hepatic, spleen, splenic, renal, kidney, adrenal, gallbladder, pelvic], locations: [abdomen]}
  bone: {terms: [bone, bony, osseous, skeletal, skeleton, marrow, bony thorax|cage, thoracic cage|skeleton, cortex],
      locations: [rib, clavicle, sternum]}
  joint: {terms: [joint, knee, elbow, hip, ankle, wrist, suprapatellar, subacromial,
    subdeltoid, bursa, bursal], locations: [shoulder]}
  soft_tissue: {terms: [soft tissue, subcutaneous (tissue), skin, wound, umbilical, inguinal, ventral, body wall,
      larynx, laryngeal, glottic, subglottic, cerebral, subcut (.), sub cutaneous, pectoral|pectoralis (muscle),
      subcutaneous plane|fat, scalp, face, flank],
    locations: [chest_wall]}
  subphrenic_space: {terms: [subphrenic|subdiaphragmatic|infradiaphragmatic|sub_diaphragmatic (space), sub phrenic]}
  arm_or_neck_vein: {terms: [jugular|ij|subclavian|axillary vein,
      brachiocephalic|innominate (vein)]}
  breast: {terms: [breast]}
  limb: {terms: [leg, extremity, pedal, arm, femur, femoral head|neck, foot, hand, forearm, tibia, fibula, patella,
      patellofemoral, calcaneal, acetabulum, scaphoid, popliteal, finger, thumb]}
  chest: {terms: [chest, thorax, cardiopulmonary, cardio pulmonary, intrathoracic, cardiorespiratory]}
  study: {terms: [study, exam, examination, radiograph, film, x ray, xray, cxr, appearance,
      old|older film|films|study|studies|radiograph|radiographs|images]}

# There is one on each side, so a plural with no side means both.
paired: [lung, hilum, costophrenic_angle, diaphragm, pleural_effusion, pneumothorax]
# Only one side has them.
one_sided: {lingula: left, middle_lobe: right}
# A side that is given by that of the finding before.
relative_sides:
  same: [ipsilateral, ipsilaterally, same|that side]
  opposite: [contralateral, contralaterally, opposite|other side|lung|base|apex|hemithorax, on the other]

attributes:
  normal: [normal, unremarkable, wnl, within (the) normal limit|limits|range, clear, sharp, intact, dry, preserved,
      normally, upper (limit|limits|range) (of) normal, top|high normal, nonenlarged, non enlarged, maintained,
      well aerated|expanded|inflated, fully expanded|inflated, nad, napd, nacpd,
      negative chest|study|exam|examination|radiograph|cxr, nothing acute|abnormal|significant|active, nml, nl, wnls,
      not remarkable, non remarkable, physiologic, physiological, age appropriate, appropriate for age, clean, ok,
      okay, is|are free, unobscured, healthy, pristine,
      negative portable|ap|pa|frontal|single_view|two_view|0_view|0_views|pediatric|supine|upright chest|study|exam|radiograph]
  midline: [midline, central, centrally]
  well_placed: [well|appropriately|satisfactorily|correctly|adequately|properly positioned|placed|sited|situated,
    good|appropriate|satisfactory|standard|expected|correct|adequate|proper|acceptable position|positioning|placement|location]
  malpositioned: [malpositioned, malposition, misplaced, malplaced, dislodged, kinked, kink, kinking, misdirected,
      too deep, be repositioned|advanced|retracted|pulled_back,
      repositioning (is|should_be) recommended|advised|suggested|considered|needed|required,
      recommend|advise|suggest|consider|needs|requires|requiring|for repositioning, mal positioned|placed,
      displaced|migrated|deviated|directed|looped|doubled into|back, too far|proximal|distal|short|shallow,
      be (slightly) withdrawn|pulled_out|resited|re_sited|adjusted|pushed|readjusted|re_positioned,
      be advanced|retracted|withdrawn|pulled_back by,
      recommend|advise|suggest|consider|needs|need|requires|require|requiring|needing (slight) advancement|advancing|retraction|retracting|withdrawing|pulling_back|resiting|adjustment|adjusting|withdrawal_by|advance|retract|withdraw|pull_back|reposition,
      advancement|retraction|adjustment (is|should_be) recommended|advised|suggested|considered|needed|required,
      please advance|retract|withdraw|reposition|pull_back, unsafe|not_safe for|to use|feed|feeding, do not feed|use,
      suboptimal|suboptimally|abnormal|abnormally|incorrect|incorrectly|improper|improperly|aberrant|wrong|wrongly|poorly|unsatisfactory|inappropriate position|positioned|placed|placement|sited|positioning|location,
      outside|external_to (of) (the) thoracic|pleural|chest cavity|space,
      outside (of) (the) rib_cage|thorax|hemithorax|chest|pleura, extrathoracic, extrapleural, intraparenchymal,
      intrafissural, extravascular, in|into|within|over (the) (left|right|main) portal vein|system|branch,
      in|into|within (the) liver, through|across (the|a) (patent) foramen ovale,
      doubles|doubled|folds|folded|turns back, knotted,
      courses|passes|directed|extends|heads|coursing cephalad|cranially|upward|upwards,
      needs|need|should|must (to) be replaced|reinserted|resited|redone,
      advance|retract|withdraw|pull_back|reposition (it) (by) 0,
      ends|terminates|lies|projects|tip|projecting|projected over|in|within the liver,
      not (pass|extend|reach|cross|course|go|descend|advance|project) below|beyond|past|through (the) diaphragm|ge_junction|gastroesophageal_junction|gej|goj|esophagogastric_junction,
      not cross|reach|enter|traverse (the) stomach|diaphragm|ge_junction|gastroesophageal_junction|gej|goj,
      flips|flipped|flipping|ascends|ascending|turns|curves|heading|heads|travels|extends|courses|passes up|upward|upwards|superiorly|cephalad|cranially into|in|toward|towards|to,
      intra arterial, intraarterial, in|into|within (the) (left|right) carotid|subclavian artery,
      in|into|within (the) (left|right) hepatic|umbilical|internal_mammary|internal_thoracic vein|recess,
      in|into|within|over (the) (left|right) portal|hepatic venous|vein|circulation, in|within|into the ductus venosus,
      retracted into, backed out, slipped (out|back), partially|partly out,
      not (well|correctly|properly|appropriately) positioned|placed|sited,
      not in (a) (good|satisfactory|correct|safe) position, not be used,
      should be removed and replaced|reinserted|resited,
      above|short_of|proximal_to the stomach|gej|goj|ge_junction|gastroesophageal_junction,
      needs|need|should|must|could|ought (to) go|come|move in|back|out|down|further|up,
      could|can|may be (slightly) advanced|retracted|pulled_back|withdrawn (by) 0,
      has|have migrated|slipped|fallen_back, needs (to_be) pulled|pushed back|in, pull back, push in, pulled too far,
      at|abuts|abutting|touching|touches|on|just_at the carina, at the level of the carina, low position|placement,
      high position|placement, above the thoracic inlet, above the clavicles, at|above the vocal cords, intrapulmonary,
      endobronchial position|placement, too close,
      is|lies|appears (rather|quite|slightly|a_little) deep|short|arterial,
      at the gej|goj|ge_junction|gastroesophageal_junction|esophagogastric_junction,
      not in|within the pleural space|cavity, not in|within the stomach|trachea|svc|vein,
      in|into|within the left atrium, selective|selectively (right|left) intubation|intubating,
      goes|runs|passes|heads up the|into_the neck, wrong place|way, out of position|place,
      tip overlies|overlying the liver]
  coiled: [coiled, coils, coiling, looped, loops, curled, curls, curling, loop, looping, makes|forms a loop]
  abnormal: [abnormal, air fluid level|levels, fluid level|levels, soft tissue density,
      no|without|devoid_of|absent|absence_of|lack_of|loss_of|paucity_of (visible|peripheral) lung|vascular|bronchovascular markings,
      no|absent|absence_of (visible|peripheral) vessels, not completely|entirely|fully|totally|quite normal|clear,
      not look right]
  enlarged: [enlarged, enlargement, enlarging, dilated, dilation, dilatation, bulky,
      larger|bigger than normal|expected|usual,
      above|beyond|exceeds|exceeding (the) (upper_limit_of|upper_limits_of) normal, globular, boot|flask|egg shaped,
      water bottle (shaped|configuration), megaly,
      more|greater than (one) half (of) the thoracic|chest|transverse (width|diameter), exceeds half,
      bigger|larger than it should be, generous, more|greater than half (of) the (width|diameter|chest|thorax),
      not normal in size, outside|beyond (the) normal limits|range, oversized, abnormally large|big]
  large: [large, big, massive, huge, voluminous]
  borderline: [borderline]
  increased: [(slightly|minimally|markedly) increased, increase]
  decreased: [decreased, diminished, reduced, small, smaller, lower]
  prominent: [prominent, prominence, fullness, accentuated, accentuation, plump, bulging, bulge]
  widened: [widened, widening, wide, wider than normal|expected|usual, broad, broadened, broadening, wider, broader]
  congested: [congested, engorged, distended, distension, distention, redistributed]
  indistinct: [indistinct, indistinctness]
  coarse: [coarse, coarsened, coarsening]
  thickened: [thickened, thickening]
  cap: [cap, caps]
  hazy: [hazy, shadow, shadows, mottling, mottled, veiled, cloudy, clouding, spot, spots, patch, patches, focus,
      foci, opacify, white, whiter, patchy|streaky|hazy|confluent|fluffy change|changes, soft tissue density]
  lucent: [lucent, lucency, lucencies, translucent, translucency, transradiant, transradiancy, hypertranslucent,
      hypertranslucency, darker, blacker, radiolucent, radiolucency, lucent|radiolucent|hairline line|lucency,
      linear lucency]
  blunted: [blunted, blunting, blunt, obliterated, obliteration, meniscus, blunts]
  obscured: [obscured, obscuration, obscuring, obscures, silhouetting, silhouetted, effaced, effacement,
      loss of (the) definition|outline|silhouette]
  shifted: [shift, shifted, shifting, deviated, deviation, shifts, deviates,
      pushed|pulled|drawn|displaced to|toward|towards, displacement, deviating, off midline,
      displace|displaces|displacing|pushes|pushing|push|draws|pulls the,
      shifts|shifting|deviates|deviating|pulling the, tug,
      pulled|pushed|displaced|drawn rightward|leftward|rightwards|leftwards|over|across, herniates across,
      moved|swung|swings|drifted (over) to|toward|towards, off center|centre,
      not (in_the) central|midline|centered|centred, is|are|appears displaced]
  tortuous: [tortuous, tortuosity, unfolded, unfolding, uncoiled, uncoiling, elongated, elongation]
  ectatic: [ectatic, ectasia]
  calcified: [calcified, calcification, calcifications, calcific]
  elevated: [elevated, elevation, raised, (too) high, high riding, tented, tenting, higher than normal|usual|expected,
      sits|lies|placed higher, higher than it should be]
  low: [(too) low, low lying]
  flattened: [flattened, flattening, flat, low flat, flattens]
  curved: [curvature, curve]
  broken: [fractured, broken, break, breaks, crack, cracked, cracks, discontinuity, step off, buckle, buckling,
      shattered, cortical step, step in the cortex, step deformity, step, stepoff, disrupted, disruption, interrupted,
      breach, snapped, splintered, comminuted, comminution, in two|several|multiple pieces|fragments, crushed, burst,
      fragmented, stove in]
  hash: ["# (s)"]
  collapsed: [collapse, collapsed, compression]
  fluid: [fluid, (pleural|pericardial) effusion|effusions, pleural|pericardial fluid|eff, pus]
  air: [air, gas, gas|air bubbles|locules|pockets,
      air|gas outline|outlines|outlining|tracks|tracking|dissects|dissecting, streak|streaks of air|gas,
      lucency|lucencies outline|outlines|outlining|track|tracks|tracking|dissect|dissects|dissecting,
      lucent streak|streaks, free air|gas]
  escaped_air: [air|gas outline|outlines|outlining|tracks|tracking|dissects|dissecting, streak|streaks of air|gas,
      lucency|lucencies outline|outlines|outlining|track|tracks|tracking|dissect|dissects|dissecting,
      lucent streak|streaks]
  bowel_loops: [bowel|intestinal loop|loops, loop|loops of (small|large) bowel|intestine|colon,
      gas|air filled (bowel) loop|loops, abdominal contents|viscera, stomach|gastric bubble]
  pleural_line: [pleural line|edge]
  lucent_line: [lucent|radiolucent|hairline line|lucency, linear lucency]
  emphysema: [emphysema]
  tube: [tube, catheter, drain]
  line: [line (tip)]
  lesion: [lesion, lesions, erosion, erosions, eroded, destruction, destroyed, lysis, lytic, destroying, eroding,
      destroys, erodes]

# What it denies to call an organ normal, or a tube well placed.
denials:
  normal:
    lung: [opacity]
    heart: [cardiomegaly]
    cardiomediastinum: [cardiomegaly, mediastinal_widening]
    mediastinum: [mediastinal_widening]
    vessels: [vascular_congestion]
    hilum: [hilar_enlargement]
    pleura: [pleural_abnormality]
    costophrenic_angle: [costophrenic_blunting]
    lung_volume: [low_lung_volumes, hyperinflation]
  midline:
    trachea: [mediastinal_shift]
    mediastinum: [mediastinal_shift]
  well_placed:
    endotracheal_tube: [malpositioned_endotracheal_tube]
    enteric_tube: [malpositioned_enteric_tube]
    central_venous_catheter: [malpositioned_central_line]
    chest_tube: [malpositioned_chest_tube]
