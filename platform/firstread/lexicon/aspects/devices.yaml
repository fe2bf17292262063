# Model-written; no clinician has reviewed it. "Bright" is white on the film (dense), "dark" is black (air).
endotracheal_tube:
  definition: An endotracheal tube is a breathing tube passed through the mouth into the trachea.
  border: two sharp thin parallel edges inside the dark trachea
  fluid: a tube that carries air to the lungs, with no fluid
  location: midline of the neck and upper chest, ending in the trachea above the carina
  opacity: thin bright stripe along a faint tube inside the dark airway
  other: a device seen in ventilated patients on portable films, often with other tubes
  patterns: one bright line running straight down from the neck in the midline
  shape: short straight vertical tube about as wide as a finger
  texture: smooth even man-made plastic tube within the airway
chest_tube:
  definition: A chest tube is a drain passed between the ribs into the pleural space.
  border: two sharp parallel edges that cross the ribs and the lung
  fluid: a tube that drains air or fluid from the pleural space
  location: enters the side of the chest wall and runs to the lung apex or base
  opacity: bright stripe along a wide tube over the dark lung
  other: a device often seen with a pneumothorax, an effusion or air in the chest wall
  patterns: one bright line coming in from the side, with a gap at its side hole
  shape: long wide gently curved tube, or a thin one with a curled tip
  texture: smooth even man-made plastic tube over the lung
central_venous_catheter:
  definition: A central venous catheter is a thin tube passed through a large vein toward the heart.
  border: sharp smooth edges of a thin line with a clear tip
  fluid: a thin tube that carries fluid into a vein, with no fluid collection
  location: from the neck or below the clavicle down the right side of the upper mediastinum
  opacity: thin bright line over the upper chest and the mediastinum
  other: a device whose tip should lie in the superior vena cava, above the heart
  patterns: one thin bright line that follows a vein down toward the heart
  shape: long thin smoothly curved line that ends pointing down
  texture: smooth even man-made plastic line within a vein
