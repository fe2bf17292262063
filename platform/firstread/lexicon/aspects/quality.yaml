# Model-written; no clinician has reviewed it. "Bright" is white on the film (dense), "dark" is black (air).
low_lung_volumes:
  definition: Low lung volumes mean a shallow breath, which leaves the lungs small on the film.
  border: high diaphragm on both sides that hides the lower heart border
  fluid: no fluid, although the hazy bases can look like edema
  location: both lungs, with the diaphragm above the ninth rib at the back
  opacity: small lungs that look brighter and hazier than normal at the bases
  other: the heart and mediastinum look wider than they really are
  patterns: crowded vessel lines and streaks of atelectasis in both lower lungs
  shape: small short lungs above a high domed diaphragm
  texture: crowded hazy lung texture squeezed into a small area
rotation:
  definition: Rotation means the patient was turned to one side when the film was taken.
  border: inner ends of the clavicles lie at unequal distances from the spine
  fluid: no fluid, although one side may look hazy like an effusion
  location: the whole chest, with the heart and trachea thrown to one side
  opacity: one lung looks darker than the other, with no disease in it
  other: the mediastinum looks wide and one hilum looks larger than the other
  patterns: uneven ribs and clavicles on the two sides of the spine
  shape: lopsided chest with one lung wider than the other
  texture: normal lung texture on both sides of a turned chest
limited_study:
  definition: A limited study is a film that is hard to read because of exposure, movement or positioning.
  border: blurred edges of the ribs and diaphragm, or lung cut off by the frame
  fluid: fluid is hard to see or rule out on a poor film
  location: the whole image, most often the lung bases or the apex
  opacity: the whole image is too bright, too dark or low in contrast
  other: a large body, the chin or the arms may cover the lungs
  patterns: fine vessel lines are lost evenly across the whole image
  shape: chest that is tilted, off centre or partly outside the image
  texture: grainy, blurred or washed-out texture over the whole image
artifact:
  definition: An artifact is a false shadow from skin, clothing, hair or equipment rather than from disease.
  border: edge that is sharp on one side only or runs beyond the lung
  fluid: a false shadow with no real fluid or air collection
  location: on the skin or outside the body, projected over the chest
  opacity: faint or bright line or spot lying over a normal lung
  other: normal vessel lines continue through and beyond the false shadow
  patterns: lines or spots that ignore the anatomy, or match on both sides
  shape: long skin fold, round nipple or button, or strands of hair
  texture: smooth or woven texture laid over normal lung texture
