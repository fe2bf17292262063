# The nine kinds of modifier, each value with its terms. A value belongs to one kind, and is always a term for itself.
laterality:
  left: [left sided|side, lt (.), l (sided), lul, lll, lmz, llz, luz,
      lij (vein|venous) (central) (catheter|line|cvc|cvl), lmb, left hand side, leftsided, lft, leftside]
  right: [right sided|side, rt (.), r (sided), rul, rml, rll, rmz, rlz, ruz,
      rij (vein|venous) (central) (catheter|line|cvc|cvl), rmb, right hand side, write, rite, rightsided, rght,
      rightside]
  bilateral: [bilaterally, bilat (.), b / l, both (sides), either side, each, bibasilar, bibasal, biapical, bihilar,
      bi basilar|basal|apical, bibasally, left and|or|/ right (sided), right and|or|/ left (sided),
      left (side) (is) (slightly|much) greater|more|worse|larger|less|smaller than (the|on_the) right,
      right (side) (is) (slightly|much) greater|more|worse|larger|less|smaller than (the|on_the) left,
      left >|< right, right >|< left, l >|< r, r >|< l, than (on|in|at) (the) left|right, bil (.), bibas (.), b l,
      bl, bilaterial, by basilar|basal]
location:
  apex: [(lung|pulmonary) apex, apical, apically, biapical, bi apical]
  upper_lobe: [rul, lul, upper low|load|lob]
  middle_lobe: [rml, mid lobe]
  lingula: [lingular]
  lower_lobe: [rll, lll, lower low|load|lob]
  upper_zone: [upper, upper (lung) zone|field, upper lung|chest|hemithorax, ruz, luz, uz]
  mid_zone: [mid, middle, mid|middle (lung) zone|field, mid|middle lung|chest|hemithorax, midlung (zone|field),
      midzone, rmz, lmz, mz]
  lower_zone: [lower, lower (lung) zone|field, lower lung|chest|hemithorax, rlz, llz, lz]
  base: [lung base, basal, basilar, basally, bibasilar, bibasal, bibasally, bi basilar|basal, bibas (.), bass,
      by basilar|basal]
  retrocardiac: [retro cardiac, behind|posterior_to the heart]
  hilum: [hilar, hilus, perihilar, parahilar, infrahilar, suprahilar, bihilar, juxtahilar, retrohilar, peri hilar,
      para hilar]
  costophrenic_angle: [costophrenic|costodiaphragmatic|cp (angle|sulcus|recess), sulcus, cpa, c . p (.) angle,
      costo phrenic (angle|sulcus|recess), c p angle]
  cardiophrenic_angle: [cardiophrenic (sulcus|recess), paracardiac, cardio phrenic (angle)]
  fissure: [fissural]
  pleura: [pleural (space|cavity|surface), pleurae, plural (space|cavity)]
  diaphragm: [hemidiaphragm, diaphragmatic, hemi diaphragm, hemidiaphragmatic,
      dome|domes|cupola|leaf|leaflet of (the) diaphragm, hemidome, dome, diaphragmatic dome|cupola, cupolae,
      hemicupola, cupola]
  mediastinum: [mediastinal, paratracheal, aortopulmonary|ap window, subcarinal]
  trachea: [tracheal, carina]
  main_bronchus: [mainstem|main_stem (bronchus), bronchus intermedius, lobe bronchus, bronchial tree, main bronchi,
      rmb, lmb]
  aorta: [aortic (arch|knob|knuckle|contour), thoracic|ascending|descending aorta, arch of (the) aorta]
  pulmonary_artery: [pulmonary arterial|trunk|outflow, main|right|left pa]
  svc: [superior vena cava, brachiocephalic|innominate (vein), low in the svc|superior_vena_cava]
  cavoatrial_junction: [cavoatrial|atriocaval|cavo_atrial (junction), svc (/) ra junction]
  atrium: [(left|right) atrium|atrial|atria]
  ventricle: [(left|right) ventricle|ventricular]
  azygos_vein: [azygos|azygous (vein)]
  esophagus: [esophageal, above the gastroesophageal|ge junction]
  stomach: [gastric, fundus, antrum, pylorus]
  abdomen: [abdominal, upper abdomen|quadrant, peritoneal]
  rib: [costal, rib cage]
  clavicle: [clavicular, midclavicle]
  sternum: [sternal, manubrium]
  spine: [spinal, vertebra, vertebrae, vertebral (body), endplate, thoracolumbar, t|l|c spine, t|l 0, midthoracic,
    thoracic|lumbar|cervical|dorsal spine, compression|wedge|burst fracture]
  shoulder: [glenohumeral, acromioclavicular, ac joint, humerus, humeral, scapula, scapular]
  chest_wall: [axilla, axillary, thoracic wall]
  neck: [supraclavicular, thyroid, pharynx, hypopharynx, cervical region|soft_tissue, (internal) jugular bulb,
      oropharynx, throat, mouth]
size:
  trace: [tiny, minute, miniscule, minuscule, punctate, sliver, very small]
  small: [sm, subcentimeter, sub centimeter, sm .]
  large: [lg, big, sizable, sizeable, huge, massive, bulky, giant, moderate (to|/) large, lg .]
severity:
  borderline: []
  mild: [mildly, minimal, minimally, slight, slightly, minor, subtle, faint]
  moderate: [mod (.), moderately, modest, mild|small|mildly (to|/) moderate|moderately, medium]
  severe: [severely, marked, markedly, extensive, advanced, gross, pronounced, florid, profound, substantial,
    massively, complete, moderate|moderately (to|/) severe|severely|marked|markedly]
appearance:
  patchy: []
  linear: [streaky, bandlike, platelike, band|plate like, discoid, curvilinear, strandy]
  nodular: [round, rounded, ovoid, oval, masslike, mass like, nodular shadow]
  hazy: [ill|poorly defined, vague, fluffy, ground_glass|groundglass (opacity|opacification|change|attenuation), ggo]
  dense: [confluent]
  interstitial: [reticular, reticulonodular, interstitial (pulmonary) edema]
  alveolar: [airspace, air space, alveolar (pulmonary) edema]
  calcified: [calcific]
  noncalcified: [non calcified, uncalcified]
  cavitary: [cavitating]
  spiculated: [irregular, lobulated]
  loculated: [encysted, multiloculated]
  layering: [free flowing]
  displaced: []
  nondisplaced: [non displaced, undisplaced]
  tension: []
distribution:
  focal: [localized]
  multifocal: [scattered, multilobar]
  diffuse: [diffusely, widespread, generalized, throughout]
  lobar: []
  subsegmental: [segmental, sub segmental]
number:
  single: [solitary]
  multiple: [several, numerous, innumerable, few, two, three, four, multilevel, of the two|three|four]
chronicity:
  acute: [subacute]
  chronic: [longstanding, long standing, chronically]
  old: [healed, healing, remote, nonacute, non acute]
change:
  new: [newly, not previously seen|noted|present|visible|identified|demonstrated|described|visualized|evident,
    was|were not seen|present|visible|evident|there in 0, new one,
    previously not seen|noted|present|visible|described|reported, never before seen, never seen before,
    previously unseen|unreported|undescribed|absent]
  unchanged: [stable, persistent, persist, persists, persisting, persistence, similar, redemonstrated,
      redemonstration, again, continued, ongoing, known, constant, static, as before, neither better nor worse,
      unaltered, lingers, lingering, unresolved, the know, fails|failed|failure to resolve|clear|improve, unimproved,
      nonresolving, non resolving, un resolved, status quo, still there,
      failure|lack|absence of resolution|clearing|clearance|improvement (of|in), s know, of|with|for know,
      no further resolution|clearing|clearance (of)]
  improved: [improving, improvement, decreased, decreasing, decrease, resolving, clearing, smaller, diminished,
    residual, better, reduced, reduction, regressed,
    slightly|minimally|mildly|markedly improved|smaller|better|decreased,
    slight|minimal|mild|marked (interval) improvement|decrease,
    near (complete|total) resolution|clearing|clearance (of), shrinking,
    less pronounced|conspicuous|marked|extensive|severe|dense|evident|apparent,
    substantially|significantly|somewhat resolved|cleared,
    resolved|cleared|drained (only) somewhat|slightly|partially|partly|incompletely|substantially|a_little|in_part,
    gone down, lessened, lessening, receding, receded, regressing, regression, settling, subsiding, abating,
    cleared|resolved significantly|considerably|markedly|by_half|to_some_extent|to_a_large_extent]
  worsened: [worse, worsening, increased, increasing, increase, larger, enlarging, progressed, progression,
    progressive, slightly|minimally|markedly increased|larger|worse|worsened, increased slightly,
    slight|minimal (interval) increase|worsening, gone up, doubled, bigger, growing, spreading, accumulating,
    reaccumulating, more conspicuous|pronounced|extensive|confluent|numerous]
  resolved: [cleared]
