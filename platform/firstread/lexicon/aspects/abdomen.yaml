# Model-written; no clinician has reviewed it. "Bright" is white on the film (dense), "dark" is black (air).
elevated_diaphragm:
  definition: An elevated hemidiaphragm is one half of the diaphragm lying higher than normal.
  border: sharp smooth diaphragm edge that lies too high, with a sharp costophrenic angle
  fluid: no pleural fluid, since liver or bowel lies under the raised dome
  location: base of one lung, where the diaphragm is much higher than the other side
  opacity: bright dome of the abdomen takes the place of the lower lung
  other: the lung above is shorter, often with streaks of atelectasis
  patterns: uneven height of the two sides of the diaphragm
  shape: high smooth dome that curves upward into the chest
  texture: smooth even white texture under the dome, or bowel gas on the left
flattened_diaphragm:
  definition: A flattened diaphragm has lost its dome because overinflated lungs press it down.
  border: sharp low straight diaphragm edge, with wide shallow costophrenic angles
  fluid: no fluid, although the shallow angles can look like small effusions
  location: bases of both lungs, lower in the chest than normal
  opacity: large dark lungs reach far down onto a low bright diaphragm
  other: comes with hyperinflation or emphysema and a narrow vertical heart
  patterns: both sides of the diaphragm run almost level, sometimes in small steps
  shape: flat straight diaphragm instead of a rounded dome
  texture: smooth diaphragm below a sparse dark lung texture
eventration:
  definition: Eventration is a thin weak part of the diaphragm that bulges up into the chest.
  border: sharp smooth curved edge that is continuous with the diaphragm
  fluid: no fluid, only liver or bowel under a thin part of the diaphragm
  location: inner front part of the diaphragm, most often on the right
  opacity: bright hump that rises from the diaphragm into the dark lung
  other: the rest of the diaphragm and the costophrenic angle are normal
  patterns: double outline of the diaphragm, with one curve above the other
  shape: smooth rounded hump on part of the diaphragm dome
  texture: smooth even white texture that merges with the liver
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
pneumoperitoneum:
  definition: Pneumoperitoneum is free air in the abdomen, which collects under the diaphragm.
  border: the diaphragm shows as a thin sharp line with air on both sides
  fluid: free air rather than fluid lies above the liver and the stomach
  location: just under the diaphragm, easiest to see on the right above the liver
  opacity: dark band of air between the bright diaphragm and the liver
  other: suggests a torn bowel or recent surgery, while the lungs may be clear
  patterns: dark line that follows the underside of the diaphragm
  shape: thin dark crescent under the dome of the diaphragm
  texture: smooth empty black texture with no bowel folds
bowel_distension:
  definition: Bowel distension is stomach or intestine swollen with gas, seen below the diaphragm.
  border: sharp thin curved walls around wide loops of gas
  fluid: may show flat levels between gas and fluid inside the bowel
  location: upper abdomen below the diaphragm, mostly on the left
  opacity: large dark areas of gas in the bright abdomen
  other: may push the diaphragm up and squeeze the lung bases
  patterns: several wide dark loops stacked together, crossed by thin folds
  shape: wide round or sausage-shaped loops, or one large stomach bubble
  texture: smooth dark gas divided by thin bright bowel folds
subcutaneous_emphysema:
  definition: Subcutaneous emphysema is air that has leaked into the soft tissues of the chest wall or neck.
  border: irregular dark streaks with sharp edges between the muscles
  fluid: air rather than fluid spreads under the skin
  location: soft tissues of the chest wall and neck, outside the ribs
  opacity: dark streaks and bubbles within the bright soft tissues
  other: often comes with a pneumothorax, a chest tube or broken ribs
  patterns: dark lines that fan out along the muscle fibres of the chest
  shape: thin streaks and small bubbles, spreading like a fan or leaf
  texture: streaky bubbly mottled texture in normally smooth soft tissue
