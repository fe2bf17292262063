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
  texture: broken uneven bone texture at one spot in the bone
bone_deformity:
  definition: A bony deformity is a rib, vertebra or other bone with an abnormal shape, often from old injury.
  border: sharp smooth bone edge that is bent or dented but not broken
  fluid: misshapen bone with no fluid or swelling around it
  location: ribs, spine, clavicle or sternum, in one place or several
  opacity: bone of normal brightness, or a little brighter where it is thick
  other: usually an old healed change, with clear lungs beside it
  patterns: one bone looks different from its neighbours or from the other side
  shape: bent or bumpy rib, or a flat wedge-shaped vertebra
  texture: smooth continuous bone texture through the misshapen part
degenerative_change:
  definition: Degenerative change is wear of the spine or shoulder joints, with bone spurs and narrow joint spaces.
  border: sharp irregular bone edges with small spurs at the corners
  fluid: dry worn joints and discs with no visible fluid
  location: along the thoracic spine behind the heart, and in the shoulder joints
  opacity: brighter denser bone beside narrow dark disc or joint spaces
  other: seen in older patients, often with a winding aorta and clear lungs
  patterns: bone spurs repeated at several levels down the side of the spine
  shape: small beaks and bridges of bone between the vertebrae
  texture: rough uneven dense bone texture at the joints
scoliosis:
  definition: Scoliosis is a sideways curve of the spine.
  border: sharp edges of the spine bend away from the midline
  fluid: a curved spine with no fluid in the chest
  location: thoracic spine in the centre of the chest, curving left or right
  opacity: the bright column of the spine shows beside the heart or over a lung
  other: the heart may look shifted and the shoulders uneven
  patterns: ribs crowded on one side and spread apart on the other
  shape: C-shaped or S-shaped sideways curve of the spine
  texture: normal bone texture in tilted and twisted vertebrae
kyphosis:
  definition: Kyphosis is an exaggerated forward curve of the upper spine.
  border: vertebra edges overlap, and the chin may hide the lung apex
  fluid: a bent spine with no fluid in the chest
  location: upper and middle thoracic spine, bending forward over the chest
  opacity: brighter upper chest where the bent spine and chin overlap the lungs
  other: seen in older patients, often with thin bones and wedged vertebrae
  patterns: crowded steep ribs and vertebrae that look squashed together
  shape: short hunched chest with a rounded forward curve of the spine
  texture: crowded overlapping bone texture in the upper spine
osteopenia:
  definition: Osteopenia is loss of mineral from the bones, which makes them thin and faint.
  border: very thin sharp bone edges, as if drawn with a pencil
  fluid: thin weak bones with no fluid around them
  location: all the bones alike, including the spine, ribs and shoulders
  opacity: faint grey bones that are darker than normal bright bone
  other: seen in older patients, often with collapsed vertebrae or kyphosis
  patterns: washed-out bones everywhere, with little contrast against soft tissue
  shape: bones of normal outline, or flat wedge-shaped vertebrae
  texture: sparse coarse see-through bone texture with vertical streaks
bone_lesion:
  definition: A bone lesion is a patch of destroyed or abnormally dense bone, harmless or cancerous.
  border: sharp rim if harmless, a ragged or missing bone edge if aggressive
  fluid: abnormal solid tissue inside a bone, with no free fluid
  location: inside a rib, vertebra, clavicle or shoulder bone
  opacity: dark hole or very bright spot within a bright bone
  other: may swell the bone, break it or form a soft tissue lump
  patterns: one abnormal spot in a bone, or many scattered through the skeleton
  shape: round or oval spot, or a swollen or missing piece of rib
  texture: moth-eaten or dense chalky texture inside the bone
dislocation:
  definition: A dislocation is a bone that has slipped out of its joint, in the chest usually at the shoulder.
  border: sharp intact bone edges that no longer line up at the joint
  fluid: a displaced joint with soft tissue swelling but no visible fluid
  location: shoulder or either end of the clavicle, in the upper outer image
  opacity: bright bones overlap abnormally or leave a wide dark gap
  other: the two shoulders look different, and a fracture may come with it
  patterns: the joint surfaces are out of line compared with the other side
  shape: round head of the humerus lies below and inside its socket
  texture: normal bone texture in a bone that is out of place
postoperative_change:
  definition: Postoperative change is any lasting trace of surgery on the chest.
  border: sharp metal edges, or a distorted outline of the mediastinum, ribs or breast
  fluid: a small pleural effusion or some air may remain soon after surgery
  location: sternum, mediastinum, hilum or chest wall, where the operation was done
  opacity: very bright metal wires or clips, with faint bright scars nearby
  other: a rib, a breast or part of a lung may be missing
  patterns: rows or clusters of wires, clips and staples near distorted anatomy
  shape: small metal loops and dashes, with an uneven chest outline
  texture: dense man-made metal specks among streaky scarred tissue
lung_resection:
  definition: Lung resection is surgical removal of part of a lung or of a whole lung.
  border: sharp raised or tented diaphragm and a displaced hilum on one side
  fluid: fluid fills the empty side after a whole lung is removed
  location: one lung, with clips or staples at its hilum
  opacity: smaller brighter lung on one side, or a completely white side
  other: the trachea and heart are pulled toward the side of the surgery
  patterns: thin bright staple line, with fewer vessel lines in the remaining lung
  shape: one small lung in a shrunken side, sometimes with a cut rib
  texture: sparse stretched lung texture beside a fine metal staple line
