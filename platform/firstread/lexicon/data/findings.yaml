# The core findings. Model-written; docs/reference/labelling.md explains each field.
# In terms, a|b is a choice, (a|b) an optional choice and a_b two words. Plurals and British spellings are implied.
# signs maps an organ to the attributes that amount to the finding; both are named in anatomy.yaml.

# Lungs
opacity:
  {type: anatomical_finding, criticality: 6, location: lung, sided: true, phrase: opacity,
   terms: [opacity, opacification, opacified, density, haziness, hazy_change, shadowing, white_out, whiteout,
     increased attenuation, ground_glass|groundglass (opacity|opacification|change|attenuation), ggo, radiopacity,
     streakiness, opaque, masslike|mass_like opacity|opacification|density,
     ill_defined|patchy|nodular|rounded|linear|hazy|fluffy shadow, haze, veiling,
     round|oval|dense|soft|streaky|band shadow, radio opacity, radiodensity, ground glassing,
     inhomogeneous|homogeneous|homogenous|inhomogenous|nonhomogeneous shadow, air space shadow, granularity,
     granular pattern|appearance, reticulogranular (pattern|appearance), whitening, whiteness, white lung, opacifies,
     opacifying, increased radiodensity, tree in bud, crazy paving, (pulmonary|lung|parenchymal) contusion, contused,
     pulmonary|alveolar|parenchymal|lung hemorrhage, pulmonary|lung laceration|hematoma|infarct|infarction,
     veil like shadow, opac, opacs, radiopaque shadow, radio opaque shadow|lesion,
     radiodense shadow|lesion, soft tissue shadow, snowstorm (appearance|pattern), whited out, white out lung, blush,
     smudge, infiltrative shadow, acinar shadow|pattern, confluent shadow, cotton wool shadow|appearance,
     loss of translucency|lucency|aeration, reduced|decreased|diminished translucency|transradiancy, spine sign,
     butterfly opacity|shadowing, batwing opacity|shadowing, bat|bats|bat_s wing|wings opacity|shadowing, streaking,
     stranding, cloudiness, fogging, blotchy (change), infiltrative pattern, veil,
     soft tissue (density) opacity|opacification],
   signs: {lung: [hazy, lesion]}, not_in: [bone, spine, soft_tissue, breast, abdomen, joint, limb]}
airspace_disease:
  {type: anatomical_finding, parent: opacity, criticality: 7, location: lung, sided: true, phrase: airspace disease,
   terms: [airspace|air_space|alveolar disease|process|abnormality|change|filling, air bronchogram,
     airspace|air_space infiltration|involvement|lesion, air bronchograms sign, alveolar flooding|pattern,
     airbronchogram]}
consolidation:
  {type: anatomical_finding, parent: opacity, criticality: 7, location: lung, sided: true, phrase: consolidation,
   terms: [consolidation, consolidated, consol, collapse / consolidation, consolidation / collapse,
     consolidative (opacity|opacification|change|process|density), consolidn, consolid, consolidating, consolidate,
     collapse consolidation, hepatization, consolidatory change|patch, consolidative patch|area|disease, solid lung,
     con solidation]}
infiltrate:
  {type: anatomical_finding, parent: opacity, criticality: 7, location: lung, sided: true, phrase: infiltrate,
   terms: [infiltrate, infiltration, infiltrative (change|process|opacity), infiltrated, infil, infilt, infiltr,
     infiltrative lesion|shadowing, fibroinfiltrative (change|lesion), fibro infiltrative (change|lesion),
     in filtrate|filtration]}
atelectasis:
  {type: anatomical_finding, criticality: 5, location: lung, sided: true, phrase: atelectasis,
   terms: [atelectasis, atelectases, atelectatic (change|band|lung), atx, atel, collapse, collapsed,
     collapse / consolidation, consolidation / collapse, hypoventilatory change, atelect, atelec, microatelectasis,
     collapse consolidation, atalectasis, atelectatic segment|lobe, golden s sign, s sign of golden,
     luftsichel (sign), airless, fleischner line, ssa, deaerated, atelectactic, atelectic, atelactatic,
     at electasis, a telectasis, juxtaphrenic peak, flat waist sign, derecruitment, derecruited,
     de recruitment, collapsing, nonaerated lung|lobe, fibroatelectatic (change|band), fibro atelectatic (change|band),
     deflated, not aerated, unaerated, nonaerated, non aerated, at a|e lectasis],
   not_in: [bone, spine, abdomen]}
edema:
  {type: anatomical_finding, criticality: 8, location: lung, sided: true, diffuse: true, phrase: pulmonary edema,
   terms: [(pulmonary|lung|pulm) edema, interstitial|alveolar (pulmonary) edema, edematous change, wet lung,
     pulm . edema, edematous, (pulmonary) edema / chf, chf / (pulmonary) edema,
     bat|bats|bat_s wing|wings (pattern|appearance|opacity|shadowing|distribution),
     batwing (pattern|appearance|opacity|shadowing), butterfly pattern|shadowing|opacity, pulmonary adema,
     waterlogged, batwing|bat_wing|butterfly (perihilar) infiltrate, apo, flooded lung, lung water, pulmonary oed,
     pulmonary ed, p . edema, interstitial fluid, (pulmonary) a|e dema|deema, adema, fluid in|within (the|both) lungs,
     alveolar fluid, lungs are|look|appear wet],
   not_in: [soft_tissue, abdomen, joint, breast, neck, limb, bone]}
vascular_congestion:
  {type: anatomical_finding, criticality: 6, location: lung, diffuse: true, phrase: pulmonary vascular congestion,
   terms: [(pulmonary) (vascular|venous) congestion|engorgement|redistribution|plethora, cephalization, cephalized,
     upper lobe|zone (venous|blood|vascular) diversion, (pulmonary) venous hypertension, fluid|volume overload,
     congestive change, plethoric, overhydration, elevated|increased|raised pulmonary venous pressure,
     elevation of|in (the) pulmonary venous pressure, pvh, stag antler (sign), overcirculation, shunt vascularity,
     hypervolemia, cephalad redistribution, hypervascularity, hyperemic lung, pulmonary hyperemia, fluid overloaded,
     volume overloaded, upper lobe blood flow redistribution, inverted mustache|moustache sign, antler sign,
     equalization of (pulmonary) (blood) flow, overcirculated, overperfused, hypervascular lung],
   signs: {vessels: [enlarged, prominent, congested, increased, indistinct], lung: [congested]}}
interstitial_markings:
  {type: anatomical_finding, criticality: 4, location: lung, sided: true, diffuse: true,
   phrase: increased interstitial markings,
   terms: [reticulation, kerley (a|b) (line), septal line|thickening,
     interstitial change|abnormality|pattern|thickening, reticular|reticulonodular change|pattern|marking,
     kerley s (a|b) (line), curly b line, kerly (a|b) line, reticulo nodular change|pattern|marking|shadow,
     reticular|reticulonodular shadow, interlobular (septal) thickening, pulmonary interstitial emphysema, pie,
     dirty lung|chest, reticulo nodularity, reticulonodularity, kerley|kerly b s],
   signs: {interstitium: [prominent, increased, coarse, thickened]}}
nodule:
  {type: anatomical_finding, criticality: 7, location: lung, sided: true, phrase: nodule,
   terms: [(pulmonary|lung) nodule, micronodule, coin lesion, spn, nodular lesion, nodularity,
     miliary mottling|pattern|shadow|shadowing|disease|spread, cannonball|cannon_ball (lesion|shadow|opacity),
     coin shadow|opacity, micronodularity, micronodular pattern|change, tuberculoma, hamartoma, nodual,
     nodular deposit, miliary (nodulation), nodulation, nodule like lesion, ggn,
     millet seed (like) shadow|lesion|opacity, pulmonary nodular focus|foci, cannon ball,
     military mottling|pattern|shadow|nodule, soft tissue (density) nodule],
   not_in: [soft_tissue, breast, neck, abdomen]}
mass:
  {type: anatomical_finding, criticality: 8, location: lung, sided: true, phrase: mass,
   terms: [(pulmonary|lung) mass (lesion), lung|pulmonary|parenchymal lesion,
     masslike|mass_like opacity|opacification|density, masslike|mass_like lesion, sol, space occupying lesion,
     mass lesion, pancoast (tumor|lesion), thymoma, teratoma, hydatid cyst, mycetoma, aspergilloma, fungus|fungal ball,
     bronchogenic cyst, tumoral mass, mas],
   not_in: [breast, neck, abdomen, limb]}
granuloma:
  {type: anatomical_finding, criticality: 2, location: lung, sided: true, phrase: granuloma,
   terms: [granuloma, granulomata, granulomatous calcification, ghon focus|complex,
     ghon|ghon_s|ghons focus|complex|lesion, ranke complex, simon focus|foci, assmann focus]}
cavity:
  {type: anatomical_finding, criticality: 8, location: lung, sided: true, phrase: cavitation,
   terms: [cavity, cavitation, cavitary|cavitating (lesion|change), abscess, cavitated, cavitatory (lesion|change),
     cavitate, cavitates, fibrocavitary|fibro_cavitary|fibrocavitatory (lesion|change|disease), air crescent (sign),
     cavitory (lesion|change), breakdown (area), excavation, excavated, cavern], not_in: [abdomen, soft_tissue, neck]}
scarring:
  {type: anatomical_finding, criticality: 2, location: lung, sided: true, phrase: scarring,
   terms: [scar, scarring, scarred, cicatrix, cicatricial change, parenchymal band, architectural distortion,
     postradiation|post_radiation change, cicatrization, cicatrisation, fibrous band|strand|streak,
     pleuroparenchymal band|tag, radiation|radiotherapy|post_radiotherapy|postradiotherapy change],
   not_in: [soft_tissue, breast]}
fibrosis:
  {type: anatomical_finding, criticality: 5, location: lung, sided: true, diffuse: true, phrase: pulmonary fibrosis,
   terms: [(pulmonary|lung) fibrosis, fibrotic (change|lung_disease|disease), fibroses, honeycombing,
     honeycomb (lung|change), fibronodular|fibrocalcific change|disease, ipf, fibrosing, fibrous change,
     fibrocavitary|fibro_cavitary|fibrocavitatory (lesion|change|disease),
     fibro calcific|nodular (change|disease|lesion), fibrocalcific|fibronodular lesion,
     fibrobronchiectatic|fibro_bronchiectatic (change), fibroreticular|fibro_reticular (change|lesion),
     fibroatelectatic (change|band), fibro atelectatic (change|band), fibrosed, fibroinfiltrative (change|lesion),
     fibro infiltrative (change|lesion), fibrotic, fibroproductive (change|lesion)]}
bulla:
  {type: anatomical_finding, criticality: 3, location: lung, sided: true, phrase: bulla,
   terms: [bulla, bullae, bullous (change|disease), bleb, pneumatocele, lung|pulmonary cyst, cystic change|lucency,
     air cyst, thin walled cyst]}
bronchiectasis:
  {type: anatomical_finding, criticality: 4, location: lung, sided: true, phrase: bronchiectasis,
   terms: [bronchiectasis, bronchiectatic (change), tram track|tracking|line,
     fibrobronchiectatic|fibro_bronchiectatic (change), tramline, tramlines, tramtrack, tram lining, bronchiectases,
     ring shadow, signet ring (sign), finger in glove, bronchiectactic (change), bxsis], signs: {bronchi: [enlarged]}}
peribronchial_thickening:
  {type: anatomical_finding, criticality: 3, location: lung, sided: true, diffuse: true,
    phrase: peribronchial thickening,
   terms: [peribronchial|bronchial (wall) cuffing|thickening, bronchitis, bronchiolitis, bronchitic change,
     reactive|small airway|airways disease, cuffing, peri bronchial cuffing|thickening,
     peribronchovascular cuffing|thickening, peribronchial prominence|infiltration|inflammation,
     airway|airways inflammation, bronchial inflammation, bronchiolitic change, donut|doughnut sign,
     viral|reactive airway|airways process|pattern], signs: {bronchi: [thickened]}}
hyperinflation:
  {type: anatomical_finding, criticality: 3, location: lung, phrase: hyperinflation,
   terms: [hyperinflation|hyperinflated|hyperexpansion|hyperexpanded|hyperaeration|hyperaerated|hyperdistended,
     overinflation|overinflated|overexpansion|overexpanded, hyper|over inflation|inflated|expansion|expanded|aerated,
     air trapping, barrel chest, increased retrosternal airspace|air_space|clear_space|space, hyper aeration,
     overaerated, overaeration, overdistended, voluminous lung, hyperinflate, gas trapping, barrel shaped chest,
     overdistension, overdistention, hyperexpansile, over distended|distension|aeration, hyperaerate, hypererated,
     lungs are (very) large|big|voluminous, large lungs],
   signs: {lung_volume: [increased, large, elevated]}, not_in: [abdomen]}
hyperlucency:
  {type: anatomical_finding, criticality: 4, location: lung, sided: true, phrase: hyperlucency,
   terms: [hyperlucency, hyperlucent, hypertransradiant, hypertransradiancy, oligemia, oligemic],
     signs: {lung: [lucent]}}
volume_loss:
  {type: anatomical_finding, criticality: 4, location: lung, sided: true, phrase: volume loss,
   terms: [volume loss, loss of (lung) volume, shrunken|contracted lung|lobe|hemithorax, crowding of (the) ribs,
     rib crowding, vol loss]}
bronchovascular_crowding:
  {type: anatomical_finding, criticality: 1, location: lung, phrase: bronchovascular crowding,
   terms: [(bronchovascular|vascular) crowding, crowded]}

# Pleura
pleural_abnormality:
  {type: anatomical_finding, criticality: 5, location: pleura, sided: true, phrase: pleural abnormality,
   terms: [pleural abnormality|disease|process|reaction, pleural pathology|lesion], signs: {pleura: [abnormal]}}
pleural_effusion:
  {type: anatomical_finding, parent: pleural_abnormality, criticality: 7, location: pleura, sided: true,
   phrase: pleural effusion,
   terms: [(pleural|pl) effusion|eff|effs, pleural|subpulmonic|fissural fluid (collection), pleural collection,
     hydrothorax, hemothorax, chylothorax, empyema, hydropneumothorax, hemopneumothorax, hydro pneumothorax,
     pl . effusion|eff|effs, layering|loculated fluid (collection), pleuropericardial effusion,
     pleural but no|not pericardial effusion, pleural effusion|effusions|fluid and thickening,
     plural effusion|fluid|eff, pleural|plural infusion|fusion|affusion|diffusion, affusion, pleff, pl . fluid,
     pyothorax, pyopneumothorax, pyo pneumothorax, hemo thorax|pneumothorax, hydro thorax, meniscus sign,
     pleural blood, htx, hptx, ellis curve, subpulmonary effusion|fluid|collection, pneumohemothorax,
     pleural air|gas or|and|nor fluid, pleural fluid or|and|nor air|gas, hemothoraces, hydrothoraces,
     parapneumonic collection|fluid, blood in the pleural space|cavity, fluidothorax, lamellar collection,
     pleural eff ., pl effn, effn, pleural effn, pleural opacity with (a) meniscus, urinothorax, bilothorax,
     infusothorax, fluid in the chest, pleural|plural a|of|e fusion, ef fusion, hemo|hydro /|or|and pneumothorax,
     pneumo /|or|and hemothorax, "hemo - or pneumothorax", pneumothorax / hemothorax, hemothorax / pneumothorax,
     fluid layers|layering],
   signs: {pleura: [fluid], fissure: [fluid], costophrenic_angle: [fluid], base: [fluid], hemithorax: [fluid],
     around_lung: [fluid], apex: [fluid]},
   not_in: [joint, limb]}
pneumothorax:
  {type: anatomical_finding, parent: pleural_abnormality, criticality: 10, location: pleura, sided: true,
   phrase: pneumothorax,
   terms: [pneumothorax, ptx, pntx, pneumo thorax, hydropneumothorax, hemopneumothorax, hydro pneumothorax,
     pleural air|gas (collection), pneumo, pyopneumothorax, pyo|hemo pneumothorax, hptx, pneumohemothorax,
     new mo thorax, neumothorax, numothorax, pneumothoraxes, pneumothoracies, deep sulcus (sign), pnx, ptxs,
     visceral pleural line|edge, pneumothx, lung edge, pleural air|gas or|and|nor fluid,
     pleural fluid or|and|nor air|gas, apical air (collection), new motor axe|ax, new|pneuma|numo|nemo thorax,
     pnemo thorax, double diaphragm sign, extrapulmonary air|gas, intrapleural air|gas, pneumothoracis, pnthx,
     pthx, hydroptx, lung (has|is) fallen|retracted|separated|pulled (away) from the chest wall, pleural separation,
     separation of the (visceral) pleura, interpleural distance|gap, hemo|hydro /|or|and pneumothorax,
     pneumo /|or|and hemothorax, "hemo - or pneumothorax", pneumothorax / hemothorax, hemothorax / pneumothorax,
     air gap, dropped lung],
     signs: {pleura: [air], apex: [air, pleural_line], hemithorax: [air], around_lung: [air, lucent]}}
pleural_thickening:
  {type: anatomical_finding, parent: pleural_abnormality, criticality: 3, location: pleura, sided: true,
   phrase: pleural thickening,
   terms: [pleural|pleuroparenchymal|pleural_parenchymal thickening, pleural plaque, pleural cap|capping, capping,
     fibrothorax, pleural effusion|effusions|fluid and thickening, plural thickening|plaque, pleural peel|rind,
     pachypleuritis, pl thickening, pl . thickening],
   signs: {pleura: [thickened], fissure: [thickened], apex: [thickened, cap]}}
costophrenic_blunting:
  {type: anatomical_finding, criticality: 4, location: costophrenic_angle, sided: true,
    phrase: costophrenic angle blunting,
   terms: [costophrenic (angle) blunting], signs: {costophrenic_angle: [blunted, obscured]}}

# Heart and mediastinum
cardiomegaly:
  {type: anatomical_finding, criticality: 5, location: heart, phrase: cardiomegaly,
   terms: [cardiomegaly, cardiac enlargement, cardio megaly, biventricular|biatrial|multichamber|chamber enlargement,
     cardiomeg, cardiac megaly, megalocardia, cor bovinum, cardio megally, cardiomegally, cmg, wall to wall heart,
     cardiomyopathic heart, cardio megalia, cardiomegalia, card megaly, cardia megaly, lv|la|ra|rv enlargement, lve,
     lae, enlarged cardia, cardia is enlarged],
   signs: {heart: [enlarged, large, increased, elevated, prominent, borderline, widened],
     cardiomediastinum: [enlarged, large, borderline], chamber: [enlarged]}}
pericardial_effusion:
  {type: anatomical_finding, criticality: 8, location: heart, phrase: pericardial effusion,
   terms: [pericardial effusion|fluid|collection, hemopericardium, fluid around|surrounding the heart,
     (cardiac|pericardial) tamponade, effusion around|surrounding|surrounds|about the heart,
     pleuropericardial effusion, pericardial eff, pericardial but no|not pleural effusion, fluid surrounds the heart,
     heart is surrounded by fluid],
   signs: {pericardium: [fluid], around_heart: [fluid]}}
mediastinal_widening:
  {type: anatomical_finding, criticality: 8, location: mediastinum, phrase: mediastinal widening,
   terms: [mediastinal widening],
   signs: {mediastinum: [widened, enlarged, prominent], cardiomediastinum: [widened, prominent]}}
mediastinal_shift:
  {type: anatomical_finding, criticality: 8, location: mediastinum, phrase: mediastinal shift,
   terms: [mediastinal|midline shift, tracheal deviation, tracheal|mediastinal pull|traction|tug],
   signs: {mediastinum: [shifted], trachea: [shifted], cardiomediastinum: [shifted], heart: [shifted]}}
pneumomediastinum:
  {type: anatomical_finding, criticality: 9, location: mediastinum, phrase: pneumomediastinum,
   terms: [pneumomediastinum, mediastinal emphysema, pneumopericardium, pneumo mediastinum|pericardium,
     continuous diaphragm (sign), spinnaker (sail) sign, angel wing sign, naclerio (s) (v) sign,
     ring around the artery sign, pneumomed, pneumopericard, new mo mediastinum, angel wing,
     lifted|elevated thymus|thymic_lobe, haystack sign, tubular artery sign, double bronchial wall sign],
   signs: {mediastinum: [air, emphysema], pericardium: [air], heart: [air], heart_border: [air], aorta: [air],
     cardiomediastinum: [air], trachea: [escaped_air]}}
hilar_enlargement:
  {type: anatomical_finding, criticality: 6, location: hilum, sided: true, phrase: hilar enlargement,
   terms: [hilar enlargement], signs: {hilum: [enlarged, prominent]}}
lymphadenopathy:
  {type: anatomical_finding, criticality: 6, location: mediastinum, sided: true, phrase: lymphadenopathy,
   terms: [lymphadenopathy, adenopathy, lymphadenitis, nodal enlargement|disease, bhl, adenomegaly, lymphadenomegaly,
     lymph adenopathy, lymphnodal enlargement|mass], signs: {lymph_node: [enlarged, prominent]}}
pulmonary_artery_enlargement:
  {type: anatomical_finding, criticality: 4, location: hilum, phrase: pulmonary artery enlargement,
   terms: [pulmonary artery enlargement], signs: {pulmonary_artery: [enlarged, prominent, large]}}
tortuous_aorta:
  {type: anatomical_finding, criticality: 2, location: aorta, phrase: aortic tortuosity,
   terms: [aortic tortuosity], signs: {aorta: [tortuous]}}
aortic_dilation:
  {type: anatomical_finding, criticality: 6, location: aorta, phrase: aortic dilation,
   terms: [(aortic) aneurysm, aneurysmal], signs: {aorta: [enlarged, widened, prominent, ectatic]}}
calcification:
  {type: anatomical_finding, criticality: 2, location: lung, sided: true, phrase: calcification,
   terms: [calcification, calcinosis, calcific|calcified focus|foci|deposit,
     calcified|calcific speck|spot|shadow|lesion, speck|fleck of calcium]}
aortic_calcification:
  {type: anatomical_finding, parent: calcification, criticality: 2, location: aorta, phrase: aortic calcification,
   terms: [aortic|atherosclerotic calcification, atherosclerosis, atherosclerotic (disease|change|plaque), atheroma,
     atheromatous (change|calcification), arteriosclerosis, arteriosclerotic], signs: {aorta: [calcified]}}
calcified_lymph_node:
  {type: anatomical_finding, parent: calcification, criticality: 1, location: hilum, sided: true,
   phrase: calcified lymph node, terms: [nodal calcification], signs: {lymph_node: [calcified]}}
obscured_contour:
  {type: anatomical_finding, criticality: 4, location: lung, sided: true, phrase: silhouette sign,
   terms: [silhouette sign], signs: {diaphragm: [obscured, indistinct], heart_border: [obscured, indistinct]}}

# Diaphragm, abdomen and soft tissues
elevated_diaphragm:
  {type: anatomical_finding, criticality: 3, location: diaphragm, sided: true, phrase: hemidiaphragm elevation,
   terms: [hemidiaphragm|diaphragm|diaphragmatic elevation], signs: {diaphragm: [elevated]}}
flattened_diaphragm:
  {type: anatomical_finding, criticality: 2, location: diaphragm, sided: true, phrase: diaphragmatic flattening,
   terms: [diaphragmatic flattening], signs: {diaphragm: [flattened]}}
eventration:
  {type: anatomical_finding, criticality: 1, location: diaphragm, sided: true, phrase: diaphragmatic eventration,
   terms: [(diaphragmatic) eventration, eventrated, diaphragmatic hump]}
hernia:
  {type: anatomical_finding, criticality: 3, location: mediastinum, phrase: hiatal hernia,
   terms: [(hiatal|hiatus|diaphragmatic|paraesophageal|bochdalek|morgagni) hernia, intrathoracic stomach,
     herniation of (the) stomach|bowel, herniated stomach, herniae, hiatal|hiatus|gastric herniation,
     stomach has|is herniated, hh, cdh,
     herniated bowel|viscera, herniation of abdominal contents|viscera, collar sign, gastrothorax, thoracic stomach,
     colon|stomach|bowel|intestine (is|lies|seen) in|within|into the (left|right) chest|hemithorax|thorax|thoracic_cavity],
   signs: {lung: [bowel_loops], chest: [bowel_loops]}, not_in: [soft_tissue]}
pneumoperitoneum:
  {type: anatomical_finding, criticality: 10, location: abdomen, phrase: pneumoperitoneum,
   terms: [pneumoperitoneum, free (intraperitoneal|subdiaphragmatic|abdominal|intra_abdominal|subphrenic) air|gas,
     intraperitoneal|subdiaphragmatic|subphrenic (free) air|gas, pneumo peritoneum, rigler (s) sign, football sign,
     cupola sign, free peritoneal|intra_peritoneal|sub_diaphragmatic|infradiaphragmatic air|gas,
     sub diaphragmatic (free) air|gas, infradiaphragmatic|peritoneal (free) air|gas, extraluminal air|gas,
     falciform ligament sign, double wall sign, new mo peritoneum],
   not_in: [pleura, hemithorax, mediastinum, pericardium], signs: {subphrenic_space: [air, lucent],
     below_diaphragm: [air, lucent], abdomen: [escaped_air], bowel: [escaped_air]}}
bowel_distension:
  {type: anatomical_finding, criticality: 5, location: abdomen, phrase: bowel distension,
   terms: [ileus, bowel obstruction, gaseous distension, small|large bowel obstruction, sbo,
     distended|dilated (small|large) bowel loop], signs: {bowel: [enlarged, congested]}}
subcutaneous_emphysema:
  {type: anatomical_finding, criticality: 6, location: chest_wall, sided: true, phrase: subcutaneous emphysema,
   terms: [subcutaneous|surgical|subq|sq|sc emphysema|air|gas, sub cutaneous|q emphysema|air|gas,
     subcut|s_/_c (.) emphysema|air, ginkgo leaf (sign), subcutaneous crepitus, subcu|sub_cu emphysema|air|gas],
   signs: {soft_tissue: [air, emphysema], neck: [air, emphysema]}}

# Bones
fracture:
  {type: anatomical_finding, criticality: 7, location: bone, sided: true, phrase: fracture,
   terms: [fracture (deformity), fx, fxs, compression|wedge|burst fracture, flail chest|segment,
     cortical break|disruption, break in the cortex, fracture line|fragment, frx, greenstick, buckle|torus fracture,
     flail, frac, disruption|discontinuity|breach|interruption of|in (the) (bony) cortex,
     cortical discontinuity|breach|interruption, fxd, metaphyseal corner (lesion), bucket handle lesion, avulsion,
     avulsed, stove in chest, fracture dislocation|subluxation],
   signs: {bone: [broken, lucent_line], spine: [broken], joint: [broken], rib: [hash], clavicle: [hash],
     sternum: [hash], shoulder: [lucent_line]},
   not_in: [device, tube_or_line]}
bone_deformity:
  {type: anatomical_finding, criticality: 3, location: bone, sided: true, phrase: bony deformity,
   terms: [deformity, wedging, wedged, pectus (excavatum|carinatum) (deformity), vertebra plana, height loss,
     loss of (vertebral) (body) height, posttraumatic|post_traumatic change, deformed, endplate depression,
     callus (formation), anterolisthesis|retrolisthesis|spondylolisthesis, lost (half|some|most) (of) (its) height,
     reduced|decreased vertebral (body) height, hemivertebra, butterfly vertebra, bifid|cervical|fused rib,
     codfish vertebra, rib anomaly|notching, funnel|pigeon chest], signs: {spine: [collapsed]}, not_in: [heart,
     mediastinum, diaphragm]}
degenerative_change:
  {type: anatomical_finding, criticality: 1, location: spine, sided: true, phrase: degenerative change,
   terms: [degenerative (joint|disc|disk) (change|disease), degeneration, djd, ddd, spondylosis,
     spondylotic (change), osteophyte, osteophytosis, osteophytic (change), spurring, arthritis, osteoarthritis,
     arthropathy, arthrosis, arthritic|osteoarthritic (change), dish, diffuse idiopathic skeletal hyperostosis,
     syndesmophyte, spondylitic change, spondylophyte, spur, oa, disc space narrowing, joint space narrowing|loss,
     enthesophyte, enthesopathy, disc narrowing, loss of disc height,
     age related (bony|osseous|spinal|skeletal) change, wear and tear,
     marginal lipping, lipping, senile change, bony lipping]}
scoliosis:
  {type: anatomical_finding, criticality: 2, location: spine, phrase: scoliosis,
   terms: [scoliosis, scoliotic,
     dextroscoliosis|levoscoliosis|kyphoscoliosis|rotoscoliosis|dextrocurvature|levocurvature,
     dextroconvex|levoconvex|dextro_convex|levo_convex (curvature|scoliosis)], signs: {spine: [curved]}}
kyphosis:
  {type: anatomical_finding, criticality: 2, location: spine, phrase: kyphosis,
   terms: [kyphosis, kyphotic (curvature|deformity), kyphoscoliosis, gibbus]}
osteopenia:
  {type: anatomical_finding, criticality: 2, location: bone, phrase: osteopenia,
   terms: [osteopenia, osteopenic, osteoporosis, osteoporotic, demineralization, demineralized,
     decreased|reduced|low bone (mineral) density|mineralization]}
bone_lesion:
  {type: anatomical_finding, criticality: 7, location: bone, sided: true, phrase: bone lesion,
   terms: [bone|bony|osseous|lytic|sclerotic|blastic|osteolytic|expansile|destructive lesion, bone island,
     bone|bony|osseous|rib destruction|erosion, sclerotic focus|foci, sclerosis, osteolysis, enchondroma,
     osteochondroma, exostosis, lucent|punched_out|permeative bone|bony|rib lesion, enostosis, ivory vertebra],
   signs: {bone: [lesion], spine: [lesion]}}
dislocation:
  {type: anatomical_finding, criticality: 6, location: shoulder, sided: true, phrase: dislocation,
   terms: [dislocation, dislocated, subluxation, subluxed, acromioclavicular|ac|shoulder (joint) separation,
     acromioclavicular|ac joint (is) widened|widening|disruption|disrupted|separated, dissociation, diastasis,
     fracture dislocation|subluxation],
     not_in: [device, tube_or_line]}

# After surgery
postoperative_change:
  {type: anatomical_finding, criticality: 2, location: chest_wall, sided: true, phrase: postoperative change,
   terms: [postoperative|postsurgical|postop|post_operative|post_surgical|post_op|surgical change, cabg, thoracotomy,
     mastectomy, (coronary) (artery) bypass (graft|grafting|surgery), esophagectomy, gastric pull up|through,
     (hiatal|hiatus) hernia repair, post operative|surgical appearance, postthoracotomy, lumpectomy, thoracoplasty,
     pleurodesis, decortication, thymectomy, fundoplication, lung|heart|cardiac transplant|transplantation,
     postmastectomy, vats, postcabg, cholecystectomy, postoperative|postsurgical chest, (rotator) cuff repair,
     myocardial|coronary revascularization, amputation, laminectomy, splenectomy, thyroidectomy]}
lung_resection:
  {type: anatomical_finding, parent: postoperative_change, criticality: 3, location: lung, sided: true,
   phrase: lung resection,
   terms: [lobectomy, pneumonectomy, segmentectomy, bilobectomy, postpneumonectomy, wedge|lung|pulmonary resection,
     postlobectomy, metastasectomy, sleeve resection, lung volume reduction (surgery), lingulectomy,
     lobe|lobar resection]}

# Diseases
pneumonia:
  {type: disease, criticality: 8, location: lung, sided: true, phrase: pneumonia,
   terms: [pneumonia, pna, bronchopneumonia, pneumonitis, pneumonic (process|change), infection, lrti,
     superinfection, infectious|infective (process|change|etiology|cause), pneumonic patch, new monia, pnemonia,
     neumonia, bronchopneumonic (change|patch), pjp, pcp pneumonia, vap, broncho pneumonia, pneumonic,
     infectious|infective pathology|focus|disease|origin, infected lung, hap, hcap, pneumonitic (change|patch|process),
     pneu, bpn, new monya, ammonia],
   not_in: [soft_tissue, abdomen, bone, joint]}
aspiration:
  {type: disease, criticality: 7, location: lung, sided: true, phrase: aspiration,
   terms: [aspiration (pneumonitis), aspirated, aspirational, foreign body aspiration]}
emphysema:
  {type: disease, criticality: 4, location: lung, sided: true, diffuse: true, phrase: emphysema,
   terms: [(pulmonary) emphysema, emphysematous (change|disease), copd / emphysema, emphysema / copd, emphasema,
     emphysemia, m physema]}
copd:
  {type: disease, criticality: 4, location: lung, phrase: chronic obstructive pulmonary disease,
   terms: [copd, coad, (chronic) obstructive (pulmonary|lung|airway|airways) disease,
     chronic airflow limitation|obstruction, copd / emphysema, emphysema / copd, c . o . p . d]}
heart_failure:
  {type: disease, criticality: 8, location: heart, phrase: heart failure,
   terms: [(congestive) heart|cardiac failure, congestive failure, chf, ccf, lvf,
     (left|right) ventricular|heart failure, cardiac decompensation, failure, (pulmonary) edema / chf,
     chf / (pulmonary) edema, hf, adhf, hfref, hfpef, decompensation, cardiac insufficiency, pump failure,
     chf exacerbation]}
tuberculosis:
  {type: disease, criticality: 8, location: lung, sided: true, phrase: tuberculosis,
   terms: [tuberculosis (infection), tb (infection), tuberculous (disease|infection|process),
     mycobacterial infection|disease, koch (s) (disease|infection|lesion|etiology|chest),
     kochs (disease|infection|lesion|etiology|chest), ptb,
     tubercular (disease|infection|lesion|etiology|pathology|process), tuberculous etiology|lesion, phthisis, t . b,
     primary complex, tuberculoma, mtb, kochs|koch_s sequelae|pathology, tubercular sequelae|origin|focus,
     tuberculous origin|focus|sequelae, acid fast infection|disease]}
granulomatous_disease:
  {type: disease, criticality: 2, location: lung, sided: true, diffuse: true, phrase: granulomatous disease,
   terms: [granulomatous (disease|infection|process|change|sequela|exposure), histoplasmosis (infection)]}
interstitial_lung_disease:
  {type: disease, criticality: 5, location: lung, sided: true, diffuse: true, phrase: interstitial lung disease,
   terms: [interstitial (lung|pulmonary) disease, ild, uip, nsip, asbestosis, silicosis, pneumoconiosis,
     interstitial|hypersensitivity|radiation|drug|drug_induced pneumonitis,
     usual|nonspecific interstitial pneumonia|pneumonitis, dpld, diffuse parenchymal lung disease, berylliosis]}
malignancy:
  {type: disease, criticality: 9, location: lung, sided: true, phrase: malignancy,
   terms: [malignancy, malignant (process|disease|lesion), cancer, carcinoma, adenocarcinoma, neoplasm, neoplasia,
     tumor, neoplastic (process|disease), metastasis, metastases, metastatic (disease|deposit|lesion), mets,
     lymphoma, mesothelioma, lymphangitic spread, carcinomatosis, lymphangitis (carcinomatosa), ca,
     pancoast (tumor|lesion), nsclc, sclc, sarcoma, myeloma, melanoma, secondaries, secondary deposit,
     bronchogenic ca|carcinoma, mitotic lesion|pathology|etiology|process|disease,
     carcinomatous (change|lymphangitis), cannonball|cannon_ball metastasis|metastases|mets,
     lymphomatous (involvement), neuroblastoma, carcinoid, plasmacytoma, lung primary, leukemic infiltration,
     kaposi (s) (sarcoma), seminoma, germ cell tumor, hodgkin (s) (disease|lymphoma), nhl, wilms (tumor), osteosarcoma,
     ewing (s) (sarcoma), blastoma, scc, bac, lymphangitic carcinomatosis|disease|metastases, pleural deposit,
     tumor deposit, metastatic spread|involvement]}
sarcoidosis:
  {type: disease, criticality: 4, location: lung, phrase: sarcoidosis, terms: [sarcoidosis, sarcoid]}
ards:
  {type: disease, criticality: 9, location: lung, phrase: acute respiratory distress syndrome,
   terms: [ards, (acute|adult) respiratory distress syndrome, acute lung injury, diffuse alveolar damage, rds,
     hyaline membrane disease, hmd, surfactant deficiency (disease|disorder), shock lung, irds, nrds, sdd,
     surfactant deficient lung (disease), trali, a . r . d . s]}
pulmonary_hypertension:
  {type: disease, criticality: 5, location: hilum, phrase: pulmonary hypertension,
   terms: [pulmonary (arterial|artery) hypertension, pah, cor pulmonale, phtn, pulm htn|hypertension, pulmonary htn]}

# Tubes and lines
tube_or_line:
  {type: tube_line, criticality: 4, location: chest_wall, sided: true, phrase: catheter,
   terms: [catheter, tube, tubing, drain, cannula, (vp|ventriculoperitoneal) shunt (catheter|tubing),
     lines and|/ tubes, tubes and|/ lines, support (and_monitoring) line|device|apparatus|equipment|hardware,
     monitoring and support device, mediastinal|pericardial|surgical drain|tube, temperature probe,
     umbilical arterial|artery (catheter|line), uac, ua line|catheter, arterial line|catheter, peg (tube),
     gastrostomy (tube), epidural (catheter), jp|blake|jackson_pratt drain, esophageal (temperature) probe, sheath,
     cannulae, midline catheter, nephrostomy (tube), "lines (,) tubes", "tubes (,) lines", ual,
     umbilical line|catheter, cath, intraosseous needle|line, esophageal|ph probe, cholecystostomy (tube),
     biliary drain, g tube, gj tube, j tube, jejunostomy (tube), lumbar drain, romovac (drain), redivac (drain),
     penrose (drain)]}
endotracheal_tube:
  {type: tube_line, parent: tube_or_line, criticality: 7, location: trachea, phrase: endotracheal tube,
   terms: [endotracheal|orotracheal|nasotracheal|endo_tracheal (tube), ett, et tube, breathing tube, intubated,
     intubation, reintubated, reintubation, extubated, extubation, et, e . t (.) tube, e . t . t, e t tube,
     double lumen (endotracheal|endobronchial) tube, dlt, endobronchial tube, et tip, ettube, oett, e t t,
     endotrachial (tube), ventilation|ventilator tube, tracheal tube, et t, endotracheal|et tub],
     signs: {trachea: [tube]}}
tracheostomy_tube:
  {type: tube_line, parent: tube_or_line, criticality: 5, location: trachea, phrase: tracheostomy tube,
   terms: [tracheostomy|tracheotomy|trach (tube|cannula), trachy (tube), trache (tube), shiley, tt tube]}
enteric_tube:
  {type: tube_line, parent: tube_or_line, criticality: 6, location: stomach, phrase: enteric tube,
   terms: [nasogastric|orogastric|nasoenteric|nasojejunal|enteric|enteral|ng|og|nj|dobhoff|dobbhoff|naso_gastric (feeding) (tube|catheter),
     feeding|gastric|ryles|ryle_s|esophagogastric|transesophageal|sump tube, ngt, ogt, dht, ryle (tube), ryles,
     replogle (tube), salem sump (tube),
     levin|levine|corpak|corflo|cortrak|keofeed|dobhof|duotube|nasoduodenal|postpyloric|post_pyloric|transpyloric|sengstaken|blakemore|minnesota tube|catheter,
     corpak, njt, ndt, n . g (.) tube, n g tube, energy tube, oro gastric tube, infant feeding tube, esophageal tube,
     nasogastric drain, ng line, rt in situ, ift, nasal gastric tube, and g tube, in g tube, feeding catheter|line,
     orojejunal (tube), weighted tube, fine bore tube, stomach tube, freka (tube), kangaroo tube, nasoenteral (tube),
     oroenteric (tube), ng t, og t, ng|nasogastric|feeding tub],
   signs: {stomach: [tube], esophagus: [tube]}}
chest_tube:
  {type: tube_line, parent: tube_or_line, criticality: 6, location: pleura, sided: true, phrase: chest tube,
   terms: [chest|thoracostomy|pleural|intercostal|thoracotomy (drainage|pigtail) tube|drain|catheter, thoracostomy,
     icc, pigtail|pleurx (pleural|drainage|chest) (catheter|drain|tube), intercostal chest drain,
     thoracic|seldinger|apical|basal|basilar drain, chest and mediastinal tube|drain, icd tube|drain|catheter, icdt,
     intercostal drainage (tube|catheter), inter costal tube|drain|drainage_tube, chest drainage (tube),
     pleural pigtail, pig tail (catheter|drain), underwater (seal) drain, uwsd, ipc, indwelling pleural catheter,
     thoracic vent|catheter|tube, malecot (catheter), tube thoracostomy, heimlich valve, argyle (tube|drain|catheter),
     portex drain, wayne catheter, decompression catheter|needle|cannula, rocket drain, aspira (catheter|drain),
     pleurocath, pleur x (catheter|drain), chest tubing, test tube, intercostal tubing,
     thoracic drainage tube|catheter, chest tub, ic tube|drain, i . c . d (tube), i / c tube|drain, ict,
     water seal (chest) drain|drainage|tube, under water (seal) drain],
   signs: {pleura: [tube]}}
central_venous_catheter:
  {type: tube_line, parent: tube_or_line, criticality: 5, location: svc, sided: true, phrase: central venous catheter,
   terms: [central (venous) catheter|line|access|cannula, cvc, cvl, cvp line|catheter, venous catheter|line,
     jugular|ij|ijv|subclavian|rij|lij (vein|venous|approach) (central) (venous) catheter|line|sheath|introducer|cvc|cvl,
     dialysis|hemodialysis|hd|hickman|broviac|tunneled|quinton|tesio|lumen catheter|line,
     permcath|permacath|vascath|cordis, vas|perm cath, tlc,
     jugular|ij|subclavian double|triple|quad lumen (catheter|line), neck|femoral line, introducer sheath,
     ij terminates|ends|tip|in_the_svc, uvc, uv line|catheter, umbilical venous|vein (catheter|line),
     groshong (catheter|line), mahurkar (catheter), trialysis (catheter|line), shaldon (catheter), cv line|catheter,
     c line, apheresis|pheresis catheter|line, permacatheter, jugular|ij|subclavian (vein|venous) cannula, dlc, cvad,
     mac introducer|catheter, powerline, leonard catheter, palindrome (catheter), ash split (catheter),
     niagara catheter, uvl, scv line|catheter, central cath, ij cath, hd cath, dialysis cath],
   signs: {svc: [tube, line], cavoatrial_junction: [tube, line], atrium: [tube, line]}}
picc:
  {type: tube_line, parent: central_venous_catheter, criticality: 5, location: svc, sided: true, phrase: PICC line,
   terms: [picc (line|catheter), pic line|catheter, peripherally inserted central (venous) catheter|line,
     pick line|catheter, long line, longline, pcvc, percutaneous central (venous) catheter|line,
     peripherally inserted catheter|line, epicutaneo caval catheter, powerpicc, power picc, p i c c, p . i . c . c,
     ecc line, silastic (long) line, premicath]}
chest_port:
  {type: tube_line, parent: central_venous_catheter, criticality: 3, location: svc, sided: true, phrase: chest port,
   terms: [(chest|infusion|venous|power) port (catheter), port a cath, portacath, mediport, powerport, infusaport,
     chemoport, chemo port, port a catheter, porta cath, portocath, implanted|implantable|subcutaneous port, tivad,
     porth a cath]}
pulmonary_artery_catheter:
  {type: tube_line, parent: tube_or_line, criticality: 6, location: pulmonary_artery, sided: true,
   phrase: pulmonary artery catheter,
   terms: [swan (ganz) (catheter|line), pulmonary artery|arterial catheter|line, pa catheter|line, sg catheter,
     swann (ganz) (catheter), swan gans|gantz (catheter)]}

# Their placement. wrong_sites are locations of the tip that amount to the finding.
malpositioned_endotracheal_tube:
  {type: tube_line_placement, parent: endotracheal_tube, criticality: 10, location: trachea,
   phrase: malpositioned endotracheal tube,
     terms: [mainstem|main_stem|endobronchial|esophageal (bronchus|bronchial) intubation],
   signs: {endotracheal_tube: [malpositioned, low, elevated]}, wrong_sites: [main_bronchus, esophagus, bronchi, lung,
     below_trachea, stomach]}
malpositioned_enteric_tube:
  {type: tube_line_placement, parent: enteric_tube, criticality: 9, location: stomach,
    phrase: malpositioned enteric tube,
   signs: {enteric_tube: [malpositioned, elevated]}, wrong_sites: [main_bronchus, esophagus, trachea, lower_lobe, neck,
     bronchi, lung, pleura, above_diaphragm]}
malpositioned_central_line:
  {type: tube_line_placement, parent: central_venous_catheter, criticality: 8, location: svc, sided: true,
   phrase: malpositioned central venous catheter,
   signs: {central_venous_catheter: [malpositioned, coiled, low, elevated]}, wrong_sites: [ventricle, azygos_vein,
     neck, aorta, pleura]}
malpositioned_chest_tube:
  {type: tube_line_placement, parent: chest_tube, criticality: 8, location: pleura, sided: true,
   phrase: malpositioned chest tube, signs: {chest_tube: [malpositioned]},
   wrong_sites: [abdomen, chest_wall, soft_tissue, below_diaphragm]}

# Devices
device:
  {type: device, criticality: 2, location: chest_wall, sided: true, phrase: implanted device,
   terms: [(implanted|medical) device, loop recorder, (nerve|cord|spinal_cord|vagal|vagus_nerve) stimulator,
     neurostimulator, breast implant|prosthesis|prostheses, ivc filter, (ecg|ekg|monitoring|monitor) lead|electrode,
     gastric band, occluder (device), amplatzer, watchman, endobronchial valve|coil, embolization coil,
     tissue expander, cardiomems, defibrillator|pacing|defib pad, deep brain stimulator, telemetry lead|wire]}
pacemaker:
  {type: device, parent: device, criticality: 3, location: heart, sided: true, phrase: pacemaker,
   terms: [pacemaker|pacer|defibrillator|aicd|icd|ppm|crt (device|generator|lead|wire),
     pacing device|lead|wire|system|electrode, cardiac (conduction|rhythm) device|generator, pulse generator,
     cardioverter (defibrillator), pace maker, crt d|p, leadless pacemaker|pacer, micra,
     epicardial (pacing) lead|wire, temporary (transvenous) (pacing) wire, transvenous (pacing) lead|wire, cied,
     s icd, biventricular lead, tpw, ppi in situ, tpi (lead), pacing box, pacemaker box, pace maker lead|wire, crtd,
     crtp, pacing catheter]}
sternotomy_wires:
  {type: device, parent: device, criticality: 1, location: sternum, phrase: sternotomy wires,
   terms: [(median|midline) sternotomy (wire|suture|change), sternal (cerclage|closure) wire|suture, poststernotomy,
     sternal wiring|cerclage|plate|plating, sternotomy wiring, (median) sternal closure]}
prosthetic_valve:
  {type: device, parent: device, criticality: 2, location: heart, phrase: prosthetic heart valve,
   terms: [prosthetic|mechanical|artificial|bioprosthetic|replacement (aortic|mitral|tricuspid|heart|cardiac) valve,
     (aortic|mitral|tricuspid) valve|valvular replacement|prosthesis|prostheses|repair, avr, mvr, tavr, tavi,
     annuloplasty (ring), (aortic|mitral) bioprosthesis, mitraclip, mitral clip, corevalve, sapien (valve),
     transcatheter (aortic) valve, dvr, prosthetic pulmonic|pulmonary valve]}
surgical_clips:
  {type: device, parent: device, criticality: 1, location: chest_wall, sided: true, phrase: surgical clips,
   terms: [(surgical) clip|staple|suture (line|material), chain suture, ligaclip, hemoclip, fiducial (marker),
     pda clip]}
stent:
  {type: device, parent: device, criticality: 2, location: heart, sided: true, phrase: stent,
   terms: [stent (graft), stenting, endograft]}
orthopedic_hardware:
  {type: device, parent: device, criticality: 1, location: bone, sided: true, phrase: orthopedic hardware,
   terms: [(orthopedic|fixation|fusion|surgical) hardware, (spinal|cervical) fusion,
     (internal) fixation (device|plate), screw, rod, arthroplasty, hemiarthroplasty,
     shoulder|joint|humeral prosthesis|replacement, orif, acdf, vertebroplasty, kyphoplasty, plate and screw,
     plating, rib plate|fixation, intramedullary nail, spinal instrumentation, suture anchor, harrington rod, k wire,
     nuss|pectus bar, bone anchor, prosthetic (right|left) shoulder|humeral_head, humerus prosthesis, plates,
     metal|metallic|fixation|locking|reconstruction|clavicular|clavicle plate, cerclage (wire), pedicle screw,
     interbody cage|spacer, growing rod, veptr, bone cement, external fixator, fixator]}
circulatory_support:
  {type: device, parent: device, criticality: 7, location: heart, phrase: circulatory support device,
   terms: [circulatory support (device), (left|right) (ventricular) assist device, lvad, rvad, impella, iabp,
     (intra_aortic|intraaortic|aortic) balloon pump, ecmo (cannula|cannulae|catheter), heartmate, heartware, vad,
     bivad, ecls (cannula), intra aortic balloon, avalon (cannula|catheter), tandemheart, balloon pump marker|tip]}
foreign_body:
  {type: device, criticality: 6, location: chest_wall, sided: true, phrase: foreign body,
   terms: [foreign body|object|material, bullet (fragment), shrapnel,
     ballistic|metallic|metal fragment|density|debris, pellet, piercing, nipple ring, fb,
     (curved|surgical|suture|sewing|broken) needle is|was retained,
     retained|curved|sewing|broken|embedded (surgical|suture) needle,
     retained (surgical) sponge|swab|gauze|instrument|guidewire|guide_wire|wire|fragment|pack|item, gossypiboma,
     needle fragment, (button|disc|coin) battery,
     swallowed|ingested|inhaled|aspirated|impacted coin|tooth|pin|object|bead|peanut|nail|denture|crown|magnet|toy|bone|screw,
     safety|hair|straight|open pin, coin, knife (blade), blade, glass fragment|shard, tooth (fragment),
     dental crown|fragment, buckshot, birdshot, bb, projectile, slug,
     radiopaque|radio_opaque|metallic|metal object|body, fish|chicken bone, magnet, thumbtack, denture,
     foreign matter, lap|laparotomy pad|sponge, raytec, guidewire fragment,
     guidewire|guide_wire|swab|sponge|needle|instrument (is|was|has_been) left|retained|lost|embedded|lodged,
     metallic|metal|radiopaque|radio_opaque|radiodense disc|disk|pin|needle|nail|ball|bead|sphere|shard|splinter|item|particle,
     ball bearing, hairpin, paper clip, paperclip, razor (blade), earring, toothpick, drawing pin, push pin, pushpin,
     marble, whistle, pen cap, nut and bolt, arrowhead, gravel, missile (fragment), shell|bomb|blast fragment,
     ballistic material, catheter|wire|line|lead fragment, retained (epidural) catheter tip|fragment,
     surgical sponge|swab|instrument, textiloma, gauze (piece),
     dental bridge|prosthesis|plate, avulsed tooth, retained|lost (suture) needle, f . b, arrow (tip|head), harpoon,
     spear (tip), splinter, shard, skewer, wire fragment, lead shot, shot pellet, nail,
     piece|pieces|sliver|bit of glass|metal|wire|plastic|wood|shrapnel|catheter|guidewire,
     broken (off) guidewire|guide_wire|catheter_tip, sheared (off) guidewire|catheter, hairclip, staple pin, peanut,
     lego, bottle cap, (radio) opaque foreign body|object|material, glass, impaled, impaling, impalement,
     retained (epicardial|pacing|pacemaker) wire|lead fragment, suture|surgical needle, toy (part|piece), bead,
     screw cap, zipper pull, ring pull, drain|tube|tubing|cannula|needle|guide_wire|port fragment,
     foreign body aspiration|inhalation|ingestion, taser (barb|dart|probe), barb, fish hook, fishhook]}

# Technical quality
low_lung_volumes:
  {type: technical_quality, criticality: 2, location: lung, phrase: low lung volumes,
   terms: [hypoinflation|hypoinflated|underinflation|underinflated|hypoexpanded|hypoaeration|hypoaerated|hypoventilated|underexpanded,
     poor|shallow|suboptimal|limited|reduced|incomplete inspiration|inspiratory, expiratory film|phase,
     under|hypo inflated|inflation, poor|shallow|suboptimal|inadequate inspiratory effort, inadequate inspiration,
     poorly inflated|expanded|inspired, mid inspiratory film, expiratory view|radiograph|study,
     poor|low|shallow lung expansion|inflation, underaerated, under aerated|expanded, in expiration, poor breath,
     not fully inspired],
   signs: {lung_volume: [low, decreased]}}
rotation:
  {type: technical_quality, criticality: 1, location: chest_wall, phrase: patient rotation,
   terms: [(patient) rotation, rotated], not_in: [device, tube_or_line, spine]}
limited_study:
  {type: technical_quality, criticality: 2, location: chest_wall, phrase: limited study,
   terms: [limited|suboptimal|poor_quality study|exam|examination|film|radiograph|image|technique,
     technically limited|suboptimal, study|exam|examination|film is (somewhat|technically) limited|suboptimal|degraded,
     motion blur|artifact, underpenetrated|underpenetration|overpenetrated|underexposed|overexposed,
     under|over penetrated|penetration|exposed]}
artifact:
  {type: technical_quality, criticality: 1, location: chest_wall, sided: true, phrase: artifact,
   terms: [artifact, artifactual, skin fold, skinfold, nipple shadow, summation (shadow|artifact),
     composite shadow|shadowing, a nipple,
     overlapping|overlap_of|confluence_of|superimposition_of|superposition_of (normal|vascular|bony|bone) shadow|structure|vessel|rib|marking,
     vessel (seen) end_on|on_end|en_face, nipple marker, hair braid|artifact|plait, braid, clothing (fold|artifact),
     (shirt|gown) button|snap, skin|soft_tissue crease, companion shadow, pseudonodule, pseudopneumothorax,
     pseudo nodule|pneumothorax, end on vessel, mach band|effect|line, summation of shadow|structure|vessel|marking,
     corresponds_to|represents|is|reflects the nipple, overlapping|crossing (normal) vessel|rib|shadow|structure,
     skin line, bed sheet|linen (fold), sheet fold, incubator (hole|port), isolette hole, hair tie|band, ponytail,
     pony tail, ecg sticker|dot, sticker, saree|sari fold, prominent nipple,
     is|represents the (anterior) end of the|a (first|anterior|0) rib, are the nipples,
     superimposed shadow|structure|vessel]}
