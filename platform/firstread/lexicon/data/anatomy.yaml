# What findings are said across words with: an organ and an attribute ("the heart is mildly enlarged").
# An organ covers its own terms and those of its locations in modifiers.yaml.
organs:
  lung:
    terms: [lung (field|parenchyma), pulmonary, parenchyma, parenchymal, lobe, hemithorax]
    locations: [apex, upper_lobe, middle_lobe, lingula, lower_lobe, upper_zone, mid_zone, lower_zone, base,
      retrocardiac, cardiophrenic_angle]
  lung_volume: {terms: [(lung|pulmonary|inspiratory) volume]}
  interstitium: {terms: [interstitium, interstitial, (interstitial|lung|bronchovascular|pulmonary) marking]}
  vessels:
    terms: [(pulmonary) vasculature|vascularity|vessel, (pulmonary) vascular (marking|pattern), pulmonary vein|venous]
  bronchi: {terms: [bronchus, bronchial (wall), airway]}
  pleura: {locations: [pleura]}
  heart:
    terms: [heart|cardiac (size|silhouette|shadow|contour|outline), cardiopericardial silhouette, cardiothoracic ratio,
      ctr]
  heart_border: {terms: [heart|cardiac border|margin]}
  chamber: {locations: [atrium, ventricle]}
  cardiomediastinum: {terms: [cardiomediastinal|cardio_mediastinal (silhouette|contour|shadow|outline),
    cardiomediastinum]}
  mediastinum: {terms: [mediastinal contour|silhouette|structure|width|outline], locations: [mediastinum]}
  hilum: {terms: [hilar contour|silhouette|structure|shadow], locations: [hilum]}
  pericardium: {terms: [pericardium, pericardial (sac|space|cavity), pericardiac, peri cardial]}
  lymph_node: {terms: [(lymph) node, lymph, nodal]}
  bowel: {terms: [(small|large) bowel, colon, colonic, gastric bubble], locations: [stomach]}
  abdomen: {terms: [liver, hepatic, spleen, splenic, renal, kidney, adrenal, gallbladder, pelvic], locations: [abdomen]}
  bone: {terms: [bone, bony, osseous, skeletal, skeleton, marrow], locations: [rib, clavicle, sternum]}
  joint: {terms: [joint, knee, elbow, hip, ankle, wrist, suprapatellar, subacromial,
    subdeltoid, bursa, bursal], locations: [shoulder]}
  soft_tissue: {terms: [soft tissue, subcutaneous (tissue), skin, wound, umbilical, inguinal, ventral, body wall,
    larynx, laryngeal, glottic, subglottic, cerebral, subcut (.), sub cutaneous],
    locations: [chest_wall]}
  breast: {terms: [breast]}
  limb: {terms: [leg, extremity, pedal, arm]}
  chest: {terms: [chest, thorax, cardiopulmonary, cardio pulmonary, intrathoracic, cardiorespiratory]}
  study: {terms: [study, exam, examination, radiograph, film, x ray, xray, cxr, appearance]}

# There is one on each side, so a plural with no side means both.
paired: [lung, hilum, costophrenic_angle, diaphragm, pleural_effusion, pneumothorax]
# Only one side has them.
one_sided: {lingula: left, middle_lobe: right}

attributes:
  normal: [normal, unremarkable, wnl, within (the) normal limit|limits|range, clear, sharp, intact, dry, preserved,
    normally, upper (limit|limits|range) (of) normal, top|high normal, nonenlarged, non enlarged, maintained,
    well aerated|expanded|inflated, fully expanded|inflated]
  midline: [midline, central, centrally]
  well_placed: [well|appropriately|satisfactorily|correctly|adequately|properly positioned|placed|sited|situated,
    good|appropriate|satisfactory|standard|expected|correct|adequate|proper|acceptable position|positioning|placement|location]
  malpositioned: [malpositioned, malposition, misplaced, malplaced, dislodged, kinked, kink, kinking, misdirected,
    too deep, be repositioned|advanced|retracted|pulled_back,
    repositioning (is|should_be) recommended|advised|suggested|considered|needed|required,
    recommend|advise|suggest|consider|needs|requires|requiring|for repositioning]
  coiled: [coiled, coils, coiling, looped, loops, curled]
  abnormal: [abnormal]
  enlarged: [enlarged, enlargement, enlarging, dilated, dilation, dilatation, bulky,
    larger|bigger than normal|expected|usual,
    above|beyond|exceeds|exceeding (the) (upper_limit_of|upper_limits_of) normal]
  large: [large, big]
  borderline: [borderline]
  increased: [(slightly|minimally|markedly) increased, increase]
  decreased: [decreased, diminished, reduced, small, smaller, lower]
  prominent: [prominent, prominence, fullness, accentuated, accentuation]
  widened: [widened, widening, wide, wider than normal|expected|usual]
  congested: [congested, engorged, distended, distension, distention, redistributed]
  indistinct: [indistinct, indistinctness]
  coarse: [coarse, coarsened, coarsening]
  thickened: [thickened, thickening]
  cap: [cap, caps]
  hazy: [hazy]
  lucent: [lucent, lucency, lucencies]
  blunted: [blunted, blunting, blunt, obliterated, obliteration]
  obscured: [obscured, obscuration, obscuring, obscures, silhouetting, silhouetted, effaced, effacement]
  shifted: [shift, shifted, shifting, deviated, deviation, shifts, deviates]
  tortuous: [tortuous, tortuosity, unfolded, unfolding, uncoiled, uncoiling, elongated, elongation]
  ectatic: [ectatic, ectasia]
  calcified: [calcified, calcification, calcifications, calcific]
  elevated: [elevated, elevation, raised, (too) high, high riding]
  low: [(too) low, low lying]
  flattened: [flattened, flattening, flat]
  curved: [curvature, curve]
  broken: [fractured, broken]
  hash: ["# (s)"]
  collapsed: [collapse, collapsed, compression]
  fluid: [fluid, (pleural|pericardial) effusion|effusions, pleural|pericardial fluid|eff]
  air: [air, gas]
  emphysema: [emphysema]
  tube: [tube, catheter, drain]
  line: [line (tip)]
  lesion: [lesion, lesions]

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
  well_placed:
    endotracheal_tube: [malpositioned_endotracheal_tube]
    enteric_tube: [malpositioned_enteric_tube]
    central_venous_catheter: [malpositioned_central_line]
    chest_tube: [malpositioned_chest_tube]
