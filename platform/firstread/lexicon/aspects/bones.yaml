# Model-written; no clinician has reviewed it. "Bright" is white on the film (dense), "dark" is black (air).
fracture:
  definition: A fracture is a break in a bone, such as a rib, a clavicle or a vertebra.
  border: sharp step or gap in the smooth bright edge of a bone
  fluid: no fluid in the bone, though bleeding may cause a pleural effusion
  location: bones of the chest wall, most often the outer ribs, clavicle or spine
  opacity: thin dark line across a bright bone, or brighter where the pieces overlap
  other: a healed break leaves a bright bump of new bone
  patterns: the smooth line of a bone is interrupted, in one bone or several
  shape: bent, stepped or shifted bone with a jagged break
  texture: broken uneven bone texture at one spot
