# Model-written; no clinician has reviewed it. "Bright" is white on the film (dense), "dark" is black (air).
opacity:
  definition: Lung opacity is any area of lung that is brighter than normal air-filled lung.
  border: hazy or sharp edge, may blur the heart border or the diaphragm
  fluid: fluid, cells or tissue may replace the air inside the lung
  location: anywhere in the lungs, one side or both, most often the lower lungs
  opacity: abnormal bright area in the dark lung, from faint haze to dense white
  other: the bright area hides the normal vessel lines that run through it
  patterns: bright patches, streaks or spots in one place or spread through the lungs
  shape: patch, band or round spot of any size within the lung
  texture: smooth, patchy or streaky bright texture, unlike the lung around it
atelectasis:
  definition: Atelectasis is collapse of part of a lung, which loses its air and shrinks.
  border: fairly sharp straight edge, may blur the diaphragm or the heart border
  fluid: airless lung without fluid in it, sometimes beside a small pleural effusion
  location: lower lungs just above the diaphragm or behind the heart, one side or both
  opacity: bright streak or band of collapsed lung in the dark lung base
  other: smaller lung, with a raised diaphragm and fissures pulled toward the bright area
  patterns: horizontal bright streaks with crowded vessel lines in the lower lung
  shape: thin flat band, line or wedge that points toward the hilum
  texture: smooth dense streaks with normal dark lung above them
consolidation:
  definition: Consolidation is lung whose air spaces are filled with pus, fluid or blood, making it solid.
  border: hazy edge, sharp only at a fissure, blurs the heart border or diaphragm
  fluid: fluid or pus fills the air spaces inside one part of the lung
  location: one lobe or segment of a lung, often the middle or lower lung
  opacity: dense bright white area in the lung that hides the vessel lines
  other: the lung keeps its size, with no shift of the heart or mediastinum
  patterns: dark branching airways run through a merged bright patch, the air bronchogram
  shape: large patch or wedge that fills a lobe or segment of lung
  texture: dense even white centre that turns fluffy toward its edge
pneumonia:
  definition: Pneumonia is an infection of the lung that fills its air spaces with pus and fluid.
  border: hazy fluffy edge that may blur the heart border or the diaphragm
  fluid: infected fluid inside the lung, sometimes with a small pleural effusion beside it
  location: middle or lower lung, usually on one side, sometimes in several lobes
  opacity: bright cloudy area in the lung, from hazy grey to dense white
  other: one lung looks brighter than the other, while the heart size stays normal
  patterns: patchy or merged bright areas, often with dark branching airways inside
  shape: irregular cloud-like patch, or a wedge that fills one lobe
  texture: fluffy patchy uneven bright texture in the infected lung
infiltrate:
  definition: An infiltrate is a poorly defined bright patch where fluid or cells have entered the lung.
  border: hazy edge that fades gradually into the normal dark lung
  fluid: some fluid or cells inside the lung, with none in the pleural space
  location: middle or lower lung or around the hilum, one side or both
  opacity: faint to moderate hazy bright patch in the dark lung
  other: vessel lines are blurred but partly visible, and the lung keeps its size
  patterns: patchy or streaky bright areas mixed with normal dark lung
  shape: irregular cloud-like patch of lung with no clear outline
  texture: mottled patchy uneven haze over the lung markings
edema:
  definition: Pulmonary edema is fluid that has leaked from the vessels into both lungs, often in heart failure.
  border: hazy blurred edges of the vessels and hila in both lungs
  fluid: fluid spread through both lungs, often with small pleural effusions on both sides
  location: both lungs alike, mostly around the hila and in the lower lungs
  opacity: widespread hazy bright lungs, brightest near the centre of the chest
  other: often an enlarged heart, with wide vessels in the upper lungs
  patterns: symmetric haze spreading from the hila, with short horizontal lines at the lung edge
  shape: butterfly or bat wing shape on both sides of the heart
  texture: hazy ground-glass texture with fine lines or fluffy patches
nodule:
  definition: A nodule is a small round spot in the lung, up to three centimetres wide.
  border: sharp smooth or slightly spiky edge, with dark lung all around it
  fluid: a small solid spot with no fluid in or around it
  location: anywhere inside a lung, often the outer part of the upper or middle lung
  opacity: small bright spot that stands out from the dark lung
  other: the lung around the small spot is clear and keeps its size
  patterns: one small bright spot, or several separate spots scattered in the lungs
  shape: small round or oval spot, like a coin or a pea
  texture: smooth even solid texture within a small spot
mass:
  definition: A mass is a large solid lump in the chest, over three centimetres wide, often a tumour.
  border: sharp lobed or spiky edge that bulges into the dark lung
  fluid: a large solid lump, sometimes with a pleural effusion on the same side
  location: inside one lung, often the upper lung or next to the hilum
  opacity: large dense bright lump that stands out from the dark lung
  other: may push the airways aside, enlarge the hilum or destroy a rib
  patterns: one large bright lump with no dark airways running through it
  shape: large round, oval or lobed lump, like a ball
  texture: smooth dense solid texture within a large lump
emphysema:
  definition: Emphysema is destruction of the lung's air sacs, leaving large, dark, overinflated lungs.
  border: sharp low flat diaphragm, with wide shallow costophrenic angles
  fluid: no fluid, only too much trapped air inside both lungs
  location: both lungs, with the most damage in the upper lungs
  opacity: abnormally dark lungs, darkest in the upper parts
  other: narrow vertical heart and wide spaces between the ribs
  patterns: few thin vessel lines that vanish early, with dark empty areas between them
  shape: large long overinflated lungs in a barrel chest with a flat diaphragm
  texture: sparse uneven lung texture with dark thin-walled air pockets
fibrosis:
  definition: Fibrosis is lasting scar tissue that stiffens, shrinks and distorts the lung.
  border: irregular shaggy edges of the heart border and the diaphragm
  fluid: dry scar tissue in the lung, with no fluid or effusion
  location: outer lower parts of both lungs, or the upper lungs after old infection
  opacity: coarse bright lines that make the lung look grey and dirty
  other: smaller lungs, with the hila and airways pulled toward the scars
  patterns: net of crossing bright lines, with small dark honeycomb holes between them
  shape: irregular lines and small rings in a shrunken lung
  texture: coarse rough net-like texture in the scarred lung
