# Words that are no term, and name nothing abnormal. Model-written. Any other unknown word in a positive statement
# makes the report incomplete. These are never taken for typos either.
ordinary: >-
  able about above acceptable access accessory account accounting accounts acquired across active actual acuity
  addended adequate adjacent adjusted adult advanced aerated aeration after age aged ago aid aligned alignment allow
  allowing allows alone along already alternative always am amend amended among anatomic anatomical anatomy angle
  angles anterior anterolateral anteroposterior anticipated any anything aortopulmonary ap apices apparatus apparent
  appear appearing appendage applicable appreciable approach appropriate approximate approximating arch arise arising
  arm arms around arrange arterial arteries artery articular as ascends aspect aspects aspirate assess assessed
  assessment asymptomatic atrial attached attempt attempted attenuation attributable available average away axis
  azygos back background balloon based basis be bearing because bed bedside before beforehand begin being believed
  below benefit benign beside best better between beyond biases bifurcation bipolar blood body border borders bore
  both bottom boy brachiocephalic branch branches breath breathing breathless bubble but bypassed cage caj caliber
  calls cannot cardiothoracic carina carried cartilage cartilages case cassette cassettes caudad caudal cause causes
  cava caval cavity center centered centering centimeter centimeters centre centred cephalad certain certainty
  cervical chamber characteristic characterization characterize characterized chart check checkup child chin chondral
  chronicity clamped clarity classic clinical close closer column come comment common comparable comparative compared
  comparison compartment complete completed compliant complication complications concern concerning concerns condition
  configuration confined confluence consider considering consist consisting consists console conspicuity conspicuous
  context continue continuing contour contoured contours contractions contrast contrasted conventional convex
  convexity coronal coronary correct corrected correspond corresponding cortex cortical costochondral cough could
  count couple course courses coursing cover covered covers cranial cross crosses crossing crosstable ct cta cuff
  current curvature cxr date dating day days decubitus dedicated deep defined definition deflate degraded degrees
  delineated demonstrable demonstrate demonstrating density depending depth descend descending descends describe
  described desired detail details detect detected detecting determine determined diagnosis diagnostic diameter
  diameters difference differences difficult digital dimension dimensions direct directed direction disc discs disk
  distal distance distinct distributed distribution documented does dome domes dominant done down downward drainage
  draining dual due duodenal duodenum duration during dyspnea each easy ed edge edges effect effort eight eighth
  either elderly electrode electrodes elements eleven eleventh else emergent employed employment end ending ends
  enhanced enough enter entering enters entire entirety epicardial epipericardial equal equivalent er erect error
  errors especially essential established etc etiology evaluate evaluated evaluation even event ever every exact
  exaggerated exaggeration example exams excellent except exchanged excluded exhibits existing exits expanded expands
  expansion expect expected expiration expiratory explain explained explanation exposure extend extended extending
  extension extent external extra face fact factors fair far fashion fat feasible felt female fever few field fields
  fifth film films find fine first fit fitness five flatters flow fluoroscopic fluoroscopy fold follow followed
  following followup form former forward fossa fossae found four fourth fr fractions frame frank french front frontal
  full function further future gas gastroesophageal gauge ge gender general generator gentleman get girdle girl give
  given glenoid go goes going good gown gp grade grave graves great greater greatest habitual habitus half hand hard
  head heads health healthy height heights help hemidiaphragms her here high higher him his hole holes hour hours how
  hrct hub hypoventilation icu identical identification identify image imaged imagery images imaging immediate
  immigration important impression incidental include included includes inclusion inconspicuous indeterminate
  indicated infant inferior inferiorly inflated inflation information initial initiated inlet inner innominate
  inserted insertion inspiration inspiratory instance instead integral integrity intercostal interest interface
  interim internal interpretation interpreted interspace interspaces interval intervening intervertebral intravenous
  investigation involved involvement issue issues its itself iv ivc jejunum jugular junction junctions just keeping
  kept kg kind know knowledge kub lady landmarks largest last lat late later lateral laterality latest lead leadless
  leads least leftmost leftward length less let level levels lie lies lifted light like likewise limit limitation
  limitations limited limits line lines little lobes localized locate located location locations long longer look
  looking looks lordosis lordotic lumbar lumbosacral lumen lying made main maintain major make making male man
  management manner many marbled margin marginal margins marker markers matter maximal maximum me meaning means
  measure measured measurement measurements measuring medial median medical mentioned merely metal method might mild
  military millimeter millimeters mineralization mineralized minute minutes mistake mistaken ml mobile modality moment
  month months more morning morphology motion mr mri must my nature near nearby necessary need needed needs negative
  neonate newborn next night nine ninth nipple nipples non noncontrast nondilated nondistended nonemergent
  nonobstructive nonspecific notable note noteworthy notice noticed number obese oblique observation observe obtain
  obtained obtaining occluded occur occurs off offer old omitted once ones only op open operative opinion opposite
  optimal optimum or order ordered ordering ordinary organ organs orientation oriented origin original others
  otherwise our out outer outline outlined outlines outside over overlap overlapping overlay overlies own pa pack pacs
  pain paired pannus pans par paraspinal paravertebral part particular partly parts pass passage passing past patent
  patient patients pattern patterns pediatric pelvis penetrated penetration per percent performance performed perhaps
  period peripheral periphery person pet phase phenomenon physical picture place placed placement plain plane planes
  pm point points port portable portal portions position positional positioned positioning positions positive possible
  posterior posteroanterior posterolateral postoperative postprocedural postprocedure postsurgical posttraumatic
  posture practice precise predominance predominant preop preoperative prescribed presence presentation presented
  primary problem problems procedural procedure proceed profile progress project projected projection projectional
  projections proper proportion protocol provide provided proximal pulled pulse quadrant quality quiet radiographs
  radiography radiologic radiological radiology rads range rather ratio ray rays reach reaches reaching read reading
  reads real really reason reasonable received recent recess recesses record records rectum recumbent redemonstrates
  reduce refer reference reformatted regard regarding regular related relation relationship relative relevance
  relevant remain remainder remaining remark remarkable repeat repeated report reported reporting reports repositioned
  representative request requested require required reside resides residing resolution respect respective response
  rest result results retracted retrosternal return review reviewed rightmost rightward role room routine run running
  runs sagittal said same satisfactory say scan scans scope screen screening seal second secondary section sectional
  see seeing seem segment segments self semi semierect semiupright senescent sense sentence separate sequela sequelae
  sequence serial series set setting seven seventh shall shape shaped sharp she shielded shielding short shorter
  should show showing shuts side sideport sides significance silhouette silhouettes simple since single sinus site
  sited sites sitting situ situated situation six sixth sizes smaller smallest smoker smooth so soft solid something
  somewhere soon sort sought space spaces spacing specified splinted spot stability stage standard standing start stat
  state stated statement status stay still stool straight stripe stripes structure structures studies stylet
  subclavian subjacent subject submitted subsequent successful such suction sufficient suggest suitable summary
  superficial superior supine supplied support sure surface surfaces surgery surgical surround survey svc symmetric
  symmetrical symmetry symptoms system table take taken tech technical technique tell ten tenderness tenth term
  terminal terminate terminating termination test texture than their them themselves then therapy thereof these thick
  thickness thin thing think third thoracic those thought three thus thymic thymus till time times tiny tissue tissues
  together toilet too top total touch towards trabecular traces track trail trans transverse traumatic traverse
  traverses traversing treatment tree true trunk try tunneled turn twelfth twelve twice two type typical typo
  ultrasound unable unchanged uncomplicated underlie underlies understand undertaken uneventful unfortunately uniform
  unilateral unipolar unit unknown unless unlike unobstructed unsuccessful until up upon uppermost upright upward
  urgent us use used using usual valid value variant variation various varying vascular vein veins vena venous ventral
  verification version vertical very via view viewed views visa viscera visibility visit visual visualization
  visualized vol volume wall walls want water way we week weeks weight weighted well went what when whereby whether
  which while who whole whom whose why width window wire wires wish woman word work workup worth would wrong xr year
  years yes yet young zone zones

# From one of these to the end of its clause, the text is about people, paperwork or what to do next.
remarks: >-
  accession acknowledged advice agree agreed agrees alerted attending attention attest authenticated authorised
  authorized bleep called category cc clinic code communicated concur confidential consultant contact contacted
  conveyed copy correlate correlated correlation critical dap dated department dept dictated dictating dictation
  disclaimer discuss discussed discussion dmrd dnb dob doctor dose dr electronically email emailed ext fax faxed
  fellow franzcr frcr helpful hospital id informative informed inpatient institution kindly kvp legal mas mbbs md
  medicolegal message mgy mrn name notification notified notify nurse outpatient page paged pager personally pgy phone
  phoned physician please practitioner proofread provider purpose radiographer radiologist radiologists readback
  receipt recognition referral referred referrer referring regards registrar relayed resident rn sent sex signature
  signed sincerely software spoke staff surgeon teaching team technician technologist telephone telephoned thank
  thanks transcribed transcription transcriptionist typographical useful veriphy voice ward workstation you your
