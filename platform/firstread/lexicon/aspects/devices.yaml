# Model-written; no clinician has reviewed it. "Bright" is white on the film (dense), "dark" is black (air).
tube_or_line:
  definition: A tube or line is any catheter, drain or tube placed into the body.
  border: sharp smooth parallel edges that cross the normal anatomy
  fluid: a tube that carries fluid or air into or out of the body
  location: enters from the neck, arm or chest wall and runs over the chest
  opacity: thin bright line over the lungs or the mediastinum
  other: a device seen in sick patients, often several on one portable film
  patterns: one or more bright lines that do not branch like vessels
  shape: long thin straight or curved line of even width
  texture: smooth even man-made plastic line over the chest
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
tracheostomy_tube:
  definition: A tracheostomy tube is a short breathing tube placed into the trachea through the front of the neck.
  border: sharp parallel edges inside the dark trachea, with a collar at the top
  fluid: a short tube that carries air through the neck, with no fluid
  location: midline of the lower neck, ending in the trachea near the clavicles
  opacity: short bright tube with a bright ring over the dark airway
  other: a device for long-term breathing support, which does not come from the mouth
  patterns: one short bright tube that begins at the base of the neck
  shape: short wide curved tube like a hook, with a round connector
  texture: smooth even man-made plastic or metal tube in the neck
enteric_tube:
  definition: An enteric tube is a feeding or draining tube passed through the nose or mouth into the stomach.
  border: sharp smooth edges of a thin line, seen through the heart
  fluid: a thin tube that carries food or drains fluid from the stomach
  location: down the midline behind the heart, ending below the left diaphragm
  opacity: thin bright line over the mediastinum, sometimes with a very bright tip
  other: a device whose tip and side hole should lie in the stomach
  patterns: one long bright line that runs down the whole chest into the abdomen
  shape: long thin vertical line that curves to the left in the stomach
  texture: smooth even man-made plastic line within the esophagus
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
picc:
  definition: A PICC is a long thin catheter passed from an arm vein to the large vein above the heart.
  border: fine sharp edges of a very thin line with a faint tip
  fluid: a very thin tube that carries fluid from the arm into a vein
  location: from the upper arm, under the clavicle and down the right upper mediastinum
  opacity: very thin faint bright line over the armpit and upper chest
  other: a device that enters in the arm and should end above the heart
  patterns: one fine bright line arching from the arm toward the heart
  shape: very long thin line in a smooth arch that ends pointing down
  texture: smooth fine man-made plastic thread within a vein
chest_port:
  definition: A chest port is a small reservoir under the skin, joined to a catheter in a central vein.
  border: sharp edges of a small chamber joined to a thin line
  fluid: a chamber and tube that carry medicine into a vein
  location: upper chest wall below the clavicle, with a line to the right upper mediastinum
  opacity: small bright disc over the upper lung, with a thin bright line
  other: a device for long treatment, often seen in patients with cancer
  patterns: one bright button with a line looping over the clavicle toward the heart
  shape: small round or triangular chamber with a long thin curved tail
  texture: smooth man-made plastic or metal chamber with a ring inside
pulmonary_artery_catheter:
  definition: A pulmonary artery catheter is a long line passed through the right heart into an artery of the lung.
  border: sharp smooth edges of a thin line that curves inside the heart
  fluid: a thin tube that measures pressure in the blood of the lungs
  location: from the neck, through the heart, ending near a hilum
  opacity: thin bright line looping within the bright heart shadow
  other: a device seen in intensive care, often after heart surgery
  patterns: one bright line that runs down into the heart and back up
  shape: long thin line in a wide U-shaped loop inside the heart
  texture: smooth even man-made plastic line within the heart
malpositioned_endotracheal_tube:
  definition: A malpositioned endotracheal tube is a breathing tube that ends too high, too low or outside the trachea.
  border: sharp tube edges that pass the carina or stop high in the neck
  fluid: a misplaced tube that carries air to one lung only, or to none
  location: tip at the carina, in the right main bronchus or above the clavicles
  opacity: bright tube stripe in the wrong place, sometimes with a white left lung
  other: the lung that gets no air collapses while the other overinflates
  patterns: one bright line from the neck that runs too far or stops too soon
  shape: straight vertical tube that is too short, or too long and bending right
  texture: smooth man-made plastic tube in the wrong part of the airway
malpositioned_enteric_tube:
  definition: A malpositioned enteric tube is a feeding tube that is coiled, or ends in the esophagus or a lung.
  border: sharp thin line that leaves the midline or turns back on itself
  fluid: a misplaced tube that may pour fluid into the lung or the esophagus
  location: tip above the diaphragm, in the esophagus, the throat or a lower lung
  opacity: thin bright line that never reaches the stomach below the diaphragm
  other: may cause aspiration or a pneumothorax when it enters the lung
  patterns: one bright line that follows a bronchus, coils or stops too soon
  shape: long thin line with a loop, a hairpin turn or a sideways bend
  texture: smooth man-made plastic line that strays from the path to the stomach
malpositioned_central_line:
  definition: A malpositioned central line is a venous catheter that is coiled or ends outside the superior vena cava.
  border: sharp thin line that leaves the right edge of the mediastinum
  fluid: a misplaced tube that may deliver fluid to the wrong vessel
  location: tip up in the neck, across the midline or deep in the heart
  opacity: thin bright line over the upper chest, ending in the wrong place
  other: may come with a pneumothorax or a wide mediastinum from bleeding
  patterns: one thin bright line that turns away from the heart or runs too far
  shape: long thin line with a kink, a loop or a tip pointing up
  texture: smooth man-made plastic line within the wrong vessel
malpositioned_chest_tube:
  definition: A malpositioned chest tube is a pleural drain that is kinked or lies partly outside the pleural space.
  border: sharp tube edges, with the side hole outside the ribs
  fluid: a misplaced drain that leaves air or fluid in the pleural space
  location: in the chest wall, inside a fissure or pressed against the mediastinum
  opacity: bright tube stripe that barely enters the chest or lies too deep
  other: the pneumothorax or effusion remains, often with air in the chest wall
  patterns: one bright line from the side, with its gap over the soft tissues
  shape: wide tube with a sharp kink or a very short course
  texture: smooth man-made plastic tube lying outside the pleural space
device:
  definition: A device is any man-made medical object implanted in the chest or attached to it.
  border: very sharp smooth edges, unlike any normal anatomy
  fluid: a solid man-made object with no fluid around it
  location: chest wall, heart, mediastinum or bones, or on the skin
  opacity: very bright white metal or plastic, brighter than bone
  other: an implant or monitor that hides the anatomy behind it
  patterns: bright boxes, wires, rings or clips in a regular arrangement
  shape: regular geometric shape such as a box, disc, loop or line
  texture: smooth dense man-made metal texture, sometimes with fine parts inside
pacemaker:
  definition: A pacemaker or defibrillator is a metal box under the skin with wires that run into the heart.
  border: very sharp smooth edges of a metal box and its thin wires
  fluid: a solid metal box and wires with no fluid around them
  location: upper chest wall below the clavicle, usually left, with wires into the heart
  opacity: very bright white metal box over the upper lung, with bright wires
  other: a device that often comes with an enlarged heart or sternotomy wires
  patterns: one bright box with one to three wires curving down into the heart
  shape: rounded box the size of a watch, with long thin curved wires
  texture: dense man-made metal texture with a battery and circuits inside
sternotomy_wires:
  definition: Sternotomy wires are metal loops that hold the sternum closed after heart surgery.
  border: very sharp thin edges of small twisted wire loops
  fluid: solid metal wires in the bone with no fluid around them
  location: midline of the chest, over the sternum and the spine
  opacity: very bright thin metal loops over the bright mediastinum
  other: a sign of heart surgery, often with clips or an artificial valve
  patterns: a vertical row of bright loops, evenly spaced down the midline
  shape: small rings or figures of eight with twisted ends
  texture: fine dense man-made metal wire over the smooth mediastinum
prosthetic_valve:
  definition: A prosthetic valve is an artificial valve or ring placed inside the heart.
  border: very sharp edge of a small metal ring, seen through the heart
  fluid: a solid artificial valve with no fluid around it
  location: inside the heart shadow, over or just left of the spine
  opacity: very bright metal ring or frame within the bright heart
  other: a device that usually comes with sternotomy wires and a large heart
  patterns: one or two bright rings in the centre of the heart
  shape: small ring, crown or short mesh cylinder a few centimetres wide
  texture: dense man-made metal ring or mesh within the smooth heart
surgical_clips:
  definition: Surgical clips are tiny pieces of metal left in the body to close vessels or tissue.
  border: very sharp edges of tiny straight pieces of metal
  fluid: tiny solid metal clips with no fluid around them
  location: mediastinum, hilum, armpit, neck or upper abdomen, where surgery was done
  opacity: tiny very bright metal marks, brighter than bone
  other: a sign of past surgery, such as a bypass or gallbladder removal
  patterns: a cluster or row of tiny bright dashes in one place
  shape: tiny straight dashes or V shapes a few millimetres long
  texture: dense man-made metal specks within the soft tissues
stent:
  definition: A stent is a mesh tube that holds a vessel, an airway or the esophagus open.
  border: sharp parallel walls made of fine metal mesh
  fluid: a hollow mesh tube that lets blood or air flow through
  location: over the heart, the aorta, a large vein, the trachea or the esophagus
  opacity: faint to bright metal mesh with a darker hollow centre
  other: a device that follows the course of the vessel it holds open
  patterns: regular crisscross or zigzag pattern of thin bright wires
  shape: short straight or curved cylinder, tiny in the heart and wide in the aorta
  texture: fine man-made metal mesh texture, like a net
orthopedic_hardware:
  definition: Orthopedic hardware is metal plates, screws, rods or artificial joints fixed to bone.
  border: very sharp straight edges of metal against the bone
  fluid: solid metal fixed in bone with no fluid around it
  location: spine, lower neck, shoulder, clavicle or ribs, attached to the bone
  opacity: very bright white metal over a bone, much brighter than the bone
  other: a sign of surgery for a fracture, a worn joint or a curved spine
  patterns: bright screws in a row along a plate or a pair of rods
  shape: straight rods, flat plates, screws or a ball on a stem
  texture: smooth dense man-made metal texture with screw threads
circulatory_support:
  definition: A circulatory support device is a pump or large cannula that helps a failing heart move blood.
  border: very sharp edges of a metal pump or of wide tubes
  fluid: a pump and wide tubes that carry blood, often with pleural effusions nearby
  location: at the tip of the heart, inside the aorta or in the large veins
  opacity: large very bright metal pump, or a small bright marker in the aorta
  other: a device seen with an enlarged heart, edema and many other lines
  patterns: bright pump joined to the heart, with a cable running to the abdomen
  shape: round pump with a short wide pipe, or long wide tubes
  texture: dense man-made metal texture, with ribbed wire in the tubes
foreign_body:
  definition: A foreign body is an object that does not belong in the chest, such as a bullet or coin.
  border: very sharp smooth or jagged edge, unlike any normal anatomy
  fluid: a solid object, with fluid only if it caused bleeding
  location: anywhere in the chest wall, lung, airway or esophagus, or on the skin
  opacity: very bright white metal object, brighter than any bone
  other: not a medical device, and may lie beside a broken bone or scar
  patterns: one bright object, or a spray of small bright fragments
  shape: bullet, pellet, coin, ring or irregular small fragment
  texture: dense even metal texture with nothing visible through it
