# What each of PadChest's labels says in the lexicon's terms. Model-written.
#
# `shows` are present, with their parents. `may_show` are unknown, because the label is too wide or too vague to
# settle them. A finding that some label shows is absent from the other films. Every other finding is unknown.
# A label that is not here, such as "unchanged", "exclude" or "suboptimal study", lets nothing count as absent.

# Labels that have no counterpart in the lexicon, and are findings under their own names.
own: [asbestosis signs, azygos lobe, calcified fibroadenoma, Chilaiditi sign, costochondral junction hypertrophy,
  dextrocardia, double J stent, esophagic dilatation, goiter, gynecomastia, mammary prosthesis,
  mediastinic lipomatosis, right sided aortic arch, sternoclavicular junction hypertrophy,
  subacromial space narrowing, breast mass, lipomatosis, obesity, ventriculoperitoneal drain tube]
labels:
  normal: {}

  # Lungs
  increased density: {shows: [opacity], may_show: [airspace_disease, consolidation, infiltrate, atelectasis, mass]}
  infiltrates: {shows: [infiltrate], may_show: [airspace_disease, consolidation]}
  alveolar pattern: {shows: [airspace_disease], may_show: [consolidation, infiltrate]}
  consolidation: {shows: [consolidation, airspace_disease], may_show: [infiltrate]}
  air bronchogram: {shows: [airspace_disease], may_show: [consolidation, infiltrate]}
  ground glass pattern: {shows: [opacity], may_show: [airspace_disease, infiltrate, interstitial_markings]}
  pneumonia: {shows: [pneumonia], may_show: [airspace_disease, consolidation, infiltrate]}
  atypical pneumonia: {shows: [pneumonia], may_show: [airspace_disease, infiltrate, interstitial_markings]}
  respiratory distress: {shows: [ards], may_show: [airspace_disease, infiltrate, edema]}
  interstitial pattern: {shows: [interstitial_markings], may_show: [opacity, infiltrate]}
  reticular interstitial pattern: {shows: [interstitial_markings], may_show: [opacity, fibrosis]}
  reticulonodular interstitial pattern: {shows: [interstitial_markings], may_show: [opacity, nodule]}
  miliary opacities: {shows: [opacity], may_show: [nodule, interstitial_markings]}
  kerley lines: {shows: [interstitial_markings], may_show: [edema, vascular_congestion]}
  bronchovascular markings: {may_show: [interstitial_markings, vascular_congestion]}
  atelectasis: &atelectasis {shows: [atelectasis], may_show: [opacity, volume_loss]}
  atelectasis basal: *atelectasis
  laminar atelectasis: *atelectasis
  segmental atelectasis: *atelectasis
  lobar atelectasis: *atelectasis
  total atelectasis: *atelectasis
  round atelectasis: *atelectasis
  volume loss: {shows: [volume_loss], may_show: [atelectasis]}
  hypoexpansion: {shows: [low_lung_volumes]}
  hypoexpansion basal: {shows: [low_lung_volumes], may_show: [atelectasis]}
  fibrotic band: {shows: [scarring]}
  pulmonary fibrosis: {shows: [fibrosis], may_show: [scarring, interstitial_markings]}
  chronic changes: {may_show: [scarring, fibrosis, interstitial_markings, emphysema, copd, degenerative_change]}
  post radiotherapy changes: {may_show: [scarring, fibrosis, volume_loss, opacity]}
  tuberculosis: {shows: [tuberculosis]}
  tuberculosis sequelae: {may_show: [tuberculosis, scarring, fibrosis, granuloma, calcification]}
  COPD signs: {shows: [copd], may_show: [emphysema, hyperinflation, flattened_diaphragm]}
  emphysema: {shows: [emphysema], may_show: [copd, hyperinflation]}
  air trapping: {shows: [hyperinflation], may_show: [copd, emphysema]}
  hyperinflated lung: {shows: [hyperinflation], may_show: [copd, emphysema]}
  lung vascular paucity: {may_show: [emphysema]}
  bullas: {shows: [bulla], may_show: [emphysema]}
  cyst: {may_show: [bulla, cavity]}
  bronchiectasis: {shows: [bronchiectasis]}
  cavitation: {shows: [cavity]}
  abscess: {may_show: [cavity, mass, pneumonia]}
  air fluid level: {may_show: [cavity, hernia, pleural_effusion, pneumothorax]}
  nodule: {shows: [nodule]}
  multiple nodules: {shows: [nodule]}
  pseudonodule: {may_show: [nodule]}
  nipple shadow: {}
  end on vessel: {}
  granuloma: {shows: [granuloma], may_show: [nodule, calcification]}
  calcified granuloma: {shows: [granuloma], may_show: [nodule, calcification]}
  pulmonary mass: {shows: [mass]}
  mass: {may_show: [mass]}
  soft tissue mass: {may_show: [mass]}
  lung metastasis: {may_show: [nodule, mass]}
  lepidic adenocarcinoma: {may_show: [nodule, mass, airspace_disease, consolidation]}
  lymphangitis carcinomatosa: {may_show: [interstitial_markings]}

  # Pleura and diaphragm
  pleural effusion: &effusion {shows: [pleural_effusion], may_show: [costophrenic_blunting]}
  loculated pleural effusion: *effusion
  loculated fissural effusion: *effusion
  empyema: *effusion
  costophrenic angle blunting: {shows: [costophrenic_blunting], may_show: [pleural_effusion, pleural_thickening]}
  pneumothorax: {shows: [pneumothorax]}
  hydropneumothorax: {shows: [pneumothorax, pleural_effusion]}
  pleural thickening: &thickening {shows: [pleural_thickening]}
  apical pleural thickening: *thickening
  pleural plaques: *thickening
  calcified pleural thickening: {shows: [pleural_thickening, calcification]}
  calcified pleural plaques: {shows: [pleural_thickening, calcification]}
  fissure thickening: &fissure {may_show: [pleural_thickening, pleural_effusion]}
  minor fissure thickening: *fissure
  major fissure thickening: *fissure
  pleural mass: {shows: [pleural_abnormality], may_show: [mass, pleural_thickening]}
  hemidiaphragm elevation: {shows: [elevated_diaphragm], may_show: [eventration]}
  diaphragmatic eventration: {shows: [eventration], may_show: [elevated_diaphragm]}
  flattened diaphragm: {shows: [flattened_diaphragm], may_show: [hyperinflation]}
  hiatal hernia: {shows: [hernia]}
  pneumoperitoneo: {shows: [pneumoperitoneum]}
  subcutaneous emphysema: {shows: [subcutaneous_emphysema]}

  # Heart, vessels and mediastinum
  cardiomegaly: {shows: [cardiomegaly]}
  pericardial effusion: {shows: [pericardial_effusion], may_show: [cardiomegaly]}
  heart insufficiency: {shows: [heart_failure], may_show: [edema, vascular_congestion, cardiomegaly]}
  pulmonary edema: {shows: [edema], may_show: [vascular_congestion, heart_failure, airspace_disease, interstitial_markings]}
  hilar congestion: &congestion {shows: [vascular_congestion], may_show: [edema, heart_failure, hilar_enlargement]}
  vascular redistribution: *congestion
  central vascular redistribution: *congestion
  pulmonary venous hypertension: *congestion
  pulmonary hypertension: &hypertension {shows: [pulmonary_hypertension], may_show: [pulmonary_artery_enlargement]}
  pulmonary artery hypertension: *hypertension
  pulmonary artery enlargement: {shows: [pulmonary_artery_enlargement], may_show: [hilar_enlargement, pulmonary_hypertension]}
  hilar enlargement: {shows: [hilar_enlargement], may_show: [lymphadenopathy, pulmonary_artery_enlargement]}
  vascular hilar enlargement: {shows: [hilar_enlargement], may_show: [pulmonary_artery_enlargement, vascular_congestion]}
  adenopathy: {shows: [lymphadenopathy]}
  calcified adenopathy: {shows: [calcified_lymph_node]}
  calcified mediastinal adenopathy: {shows: [calcified_lymph_node]}
  aortic elongation: &elongation {shows: [tortuous_aorta]}
  ascendent aortic elongation: *elongation
  descendent aortic elongation: *elongation
  supra aortic elongation: {may_show: [tortuous_aorta, mediastinal_widening]}
  aortic button enlargement: {may_show: [aortic_dilation, tortuous_aorta]}
  aortic aneurysm: {shows: [aortic_dilation], may_show: [mediastinal_widening]}
  aortic atheromatosis: {shows: [aortic_calcification]}
  heart valve calcified: {shows: [calcification]}
  calcified densities: {shows: [calcification], may_show: [granuloma, calcified_lymph_node]}
  mediastinal enlargement: {shows: [mediastinal_widening]}
  superior mediastinal enlargement: {shows: [mediastinal_widening]}
  mediastinal mass: {may_show: [mass, mediastinal_widening, lymphadenopathy]}
  mediastinal shift: {shows: [mediastinal_shift]}
  tracheal shift: {may_show: [mediastinal_shift]}
  azygoesophageal recess shift: {may_show: [mediastinal_shift, hernia]}
  pneumomediastinum: {shows: [pneumomediastinum]}

  # Bones
  fracture: &fracture {shows: [fracture]}
  rib fracture: *fracture
  callus rib fracture: *fracture
  clavicle fracture: *fracture
  humeral fracture: *fracture
  vertebral fracture: *fracture
  vertebral compression: &compression {may_show: [fracture, bone_deformity]}
  vertebral anterior compression: *compression
  thoracic cage deformation: &deformity {shows: [bone_deformity]}
  cervical rib: *deformity
  pectum excavatum: *deformity
  pectum carinatum: *deformity
  scoliosis: {shows: [scoliosis]}
  kyphosis: {shows: [kyphosis]}
  vertebral degenerative changes: &degeneration {shows: [degenerative_change]}
  non axial articular degenerative changes: *degeneration
  axial hyperostosis: *degeneration
  osteopenia: {shows: [osteopenia]}
  osteoporosis: {shows: [osteopenia]}
  sclerotic bone lesion: &lesion {shows: [bone_lesion]}
  lytic bone lesion: *lesion
  blastic bone lesion: *lesion
  bone metastasis: *lesion

  # Tubes, devices and surgery
  NSG tube: {shows: [enteric_tube]}
  endotracheal tube: {shows: [endotracheal_tube]}
  gastrostomy tube: {shows: [tube_or_line]}
  nephrostomy tube: {shows: [tube_or_line]}
  tracheostomy tube: {shows: [tracheostomy_tube]}
  chest drain tube: {shows: [chest_tube]}
  central venous catheter: {shows: [central_venous_catheter], may_show: [chest_port]}
  central venous catheter via jugular vein: &line {shows: [central_venous_catheter]}
  central venous catheter via subclavian vein: *line
  central venous catheter via umbilical vein: *line
  reservoir central venous catheter: {shows: [chest_port]}
  catheter: {shows: [tube_or_line], may_show: [central_venous_catheter, chest_port, chest_tube]}
  pacemaker: &pacemaker {shows: [pacemaker]}
  single chamber device: *pacemaker
  dual chamber device: *pacemaker
  dai: *pacemaker
  electrical device: {shows: [device], may_show: [pacemaker]}
  artificial heart valve: &valve {shows: [prosthetic_valve], may_show: [sternotomy_wires, postoperative_change]}
  artificial mitral heart valve: *valve
  artificial aortic heart valve: *valve
  endoprosthesis: {shows: [device]}
  aortic endoprosthesis: {shows: [device]}
  prosthesis: {shows: [device], may_show: [orthopedic_hardware, prosthetic_valve]}
  osteosynthesis material: {shows: [orthopedic_hardware], may_show: [postoperative_change]}
  bone cement: {shows: [orthopedic_hardware], may_show: [postoperative_change, fracture]}
  humeral prosthesis: {shows: [orthopedic_hardware], may_show: [postoperative_change]}
  metal: {may_show: [sternotomy_wires, orthopedic_hardware, foreign_body]}
  suture material: {shows: [postoperative_change], may_show: [sternotomy_wires]}
  sternotomy: {shows: [postoperative_change, sternotomy_wires]}
  surgery: &surgery {shows: [postoperative_change], may_show: [device]}
  surgery breast: *surgery
  surgery neck: *surgery
  surgery lung: *surgery
  mastectomy: *surgery
  surgery heart: {shows: [postoperative_change], may_show: [sternotomy_wires, prosthetic_valve]}
  surgery humeral: {shows: [postoperative_change], may_show: [orthopedic_hardware]}
  abnormal foreign body: {shows: [foreign_body]}
  external foreign body: {may_show: [foreign_body]}
