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
hernia:
  definition: A hernia is stomach, bowel or fat that has pushed up through the diaphragm into the chest.
  border: sharp smooth curved edge seen through the heart or above the diaphragm
  fluid: often a flat level between air and fluid inside the bulge
  location: lower centre of the chest, behind the heart, just above the diaphragm
  opacity: bright rounded bulge, often with dark air inside it
  other: the stomach bubble may be missing from its place below the left diaphragm
  patterns: extra round shadow over the heart, dark above and bright below
  shape: round or dome-shaped bulge rising from the diaphragm
  texture: smooth soft tissue mixed with dark pockets of gas
