# Model-written; no clinician has reviewed it. "Bright" is white on the film (dense), "dark" is black (air).
healthy:
  definition: A normal chest radiograph, with clear lungs, a heart of normal size and no disease or device.
  border: sharp heart border, sharp smooth diaphragm and sharp costophrenic angles on both sides
  fluid: no fluid in the lungs or the pleural space, both costophrenic angles dark
  location: heart, mediastinum, hila and diaphragm all in their normal place, both sides alike
  opacity: evenly dark clear lungs with no abnormal bright or dark area
  other: intact bones and normal soft tissues, with no tube, wire or device
  patterns: thin normal vessel lines that branch and fade evenly toward the lung edge
  shape: heart narrower than half the chest, domed diaphragm, lungs of normal size
  texture: fine even lung texture, the same in the upper and lower lungs
