# Model-written; no clinician has reviewed it. "Bright" is white on the film (dense), "dark" is black (air).
cardiomegaly:
  definition: Cardiomegaly is an enlarged heart, wider than half the width of the chest.
  border: sharp smooth heart border that bulges outward toward the left chest wall
  fluid: no fluid by itself, though heart failure may add edema and effusions
  location: the heart, in the lower centre of the chest, reaching to the left
  opacity: large bright heart shadow that covers part of the lower lungs
  other: less dark lung is left between the heart and the chest wall
  patterns: one wide bright heart shadow taking over half of the chest width
  shape: large wide rounded heart with its tip pushed down and outward
  texture: smooth even white texture across the enlarged heart
pericardial_effusion:
  definition: A pericardial effusion is fluid collected in the sac around the heart.
  border: very sharp smooth heart border that has lost its normal curves
  fluid: fluid surrounds the heart inside the pericardial sac
  location: around the heart in the lower centre of the chest, bulging to both sides
  opacity: very large bright heart shadow between clear dark lungs
  other: the hila are covered, and the lung vessels stay normal despite the large heart
  patterns: symmetric widening of the heart shadow below a narrow upper mediastinum
  shape: large round globe or water bottle shape of the heart
  texture: smooth even white texture of fluid around the heart
mediastinal_widening:
  definition: Mediastinal widening is an abnormally broad central shadow above the heart.
  border: sharp or hazy edges of the mediastinum bulge outward, blurring the aortic knob
  fluid: blood, fat, wide vessels or a mass fills the mediastinum
  location: upper centre of the chest, above the heart and around the trachea
  opacity: wide bright central shadow that covers the inner upper lungs
  other: the trachea may be pushed aside, with a thick stripe on its right
  patterns: one broad bright column between the two upper lungs
  shape: broad upper mediastinum, over eight centimetres wide, with straight or bulging sides
  texture: smooth even white texture across the wide mediastinum
mediastinal_shift:
  definition: Mediastinal shift is displacement of the trachea or heart toward one side of the chest.
  border: heart border and trachea edges lie off to one side of the spine
  fluid: a large effusion can push the heart away, while collapse pulls it closer
  location: trachea, mediastinum and heart, moved off the midline to one side
  opacity: one side of the chest is much brighter or darker than the other
  other: comes with a large effusion, pneumothorax, mass, collapse or lung removal
  patterns: uneven chest, with the dark trachea bending away from the midline
  shape: curved trachea and off-centre heart, with one lung smaller than the other
  texture: normal smooth mediastinum between two lungs of unlike texture
pneumomediastinum:
  definition: Pneumomediastinum is air that has leaked into the mediastinum, around the heart and great vessels.
  border: thin sharp bright line lifted off the heart border and the aorta
  fluid: air rather than fluid lies around the heart and the trachea
  location: along the heart border and upper mediastinum, rising into the neck
  opacity: thin dark streaks of air within the bright mediastinum
  other: often with air in the neck, or a diaphragm seen right across under the heart
  patterns: vertical dark lines that outline the heart, aorta and trachea
  shape: thin dark stripes or a halo that follows the heart outline
  texture: streaky texture of air within the smooth mediastinum
hilar_enlargement:
  definition: Hilar enlargement is a lung root made larger or denser by lymph nodes, vessels or a mass.
  border: outer edge of the hilum bulges outward instead of curving in
  fluid: solid tissue or wide vessels at the hilum, with no free fluid
  location: the hilum, beside the heart in the middle of the chest, one side or both
  opacity: large bright hilum, denser than normal or than the other side
  other: the normal angle between the hilar vessels is filled in
  patterns: bulky bright shadow at the place where the lung vessels meet
  shape: large rounded or lobed bulge at the root of the lung
  texture: dense smooth or lumpy texture at the hilum
lymphadenopathy:
  definition: Lymphadenopathy is enlargement of the lymph nodes in the hila or the mediastinum.
  border: sharp lobed edge that bulges from the hilum or the mediastinum
  fluid: solid swollen lymph nodes with no fluid inside them
  location: hila, right side of the trachea, and below the aortic knob or carina
  opacity: dense bright lumps that make the hila or mediastinum look full
  other: the stripe beside the trachea is thick and the carina may be spread
  patterns: several bright lumps clustered around the central airways
  shape: rounded lobed lumps that merge into a bumpy outline
  texture: smooth solid lumpy texture with no branching vessels
pulmonary_artery_enlargement:
  definition: Pulmonary artery enlargement is widening of the main arteries that carry blood to the lungs.
  border: sharp smooth bulge of the left heart border below the aortic knob
  fluid: wide arteries full of blood, with no fluid in the lungs
  location: both hila and the main pulmonary artery at the upper left heart border
  opacity: large bright central arteries at the root of both lungs
  other: suggests pulmonary hypertension, and the right heart may be enlarged
  patterns: vessel lines run into the wide hilar shadows and join them
  shape: wide smooth branching tubes at the hila, like thick commas
  texture: smooth even texture of wide vessels, without lumps
tortuous_aorta:
  definition: A tortuous aorta is a lengthened aorta that curves more than normal, common with age.
  border: sharp smooth wavy edge of the aorta against the left lung
  fluid: a winding vessel full of blood, with no free fluid
  location: left of the spine from the aortic knob down behind the heart
  opacity: bright curved band that stands out beside the spine and heart
  other: prominent aortic knob in an older patient, often with calcium in its wall
  patterns: the aorta swings away from the spine and then curves back
  shape: winding S-shaped or unfolded curve of an aorta of normal width
  texture: smooth even white texture along the winding aorta
aortic_dilation:
  definition: Aortic dilation is abnormal widening of the aorta, called an aneurysm when it is large.
  border: sharp smooth edge of the aorta bulging outward into the lung
  fluid: a wide vessel full of blood, with a left effusion if it leaks
  location: aortic knob, right upper heart border or left of the spine
  opacity: large bright bulge that widens the upper mediastinum
  other: may push the trachea to the right, with calcium in its wall
  patterns: one wide bright shadow that is continuous with the aorta
  shape: large round or spindle-shaped swelling of the aorta
  texture: smooth even white texture across the wide aorta
aortic_calcification:
  definition: Aortic calcification is calcium in the wall of the aorta, a sign of atherosclerosis.
  border: thin sharp bright rim just inside the edge of the aorta
  fluid: dry hard calcium in the vessel wall, with no fluid
  location: aortic knob in the upper left mediastinum, sometimes the descending aorta
  opacity: thin very bright line within the bright shadow of the aorta
  other: seen in older patients, often with a winding aorta
  patterns: broken bright lines that follow the curve of the aortic wall
  shape: thin curved arc or ring, like an eggshell
  texture: dense flaky stone-like texture of calcium along the vessel wall
calcified_lymph_node:
  definition: A calcified lymph node is a node in the hilum or mediastinum hardened by old infection.
  border: very sharp irregular edge within the shadow of the hilum
  fluid: a dry calcified lymph node with no fluid
  location: in a hilum or beside the trachea, one side or both
  opacity: small very bright lumps at the hilum, as bright as bone
  other: often comes with a calcified granuloma in the lung on the same side
  patterns: a cluster of dense bright specks near the central airways
  shape: small oval or irregular lumps, like popcorn or eggshells
  texture: dense grainy stone-like texture of calcium within the hilum
