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
airspace_disease:
  definition: Airspace disease is filling of the lung's air sacs by fluid, pus, blood or cells.
  border: hazy fluffy edge that may hide the heart border or the diaphragm
  fluid: fluid or cells fill the small air spaces inside the lung
  location: any part of the lungs, often the lower lungs, one side or both
  opacity: bright cloudy patches in the lung that hide the vessel lines
  other: the lung keeps its size while the bright patches change within days
  patterns: bright patches that merge together, often with dark branching airways inside
  shape: cloud-like patches of lung, from small blobs to a whole lobe
  texture: fluffy cotton-wool texture with uneven brightness in the lung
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
vascular_congestion:
  definition: Pulmonary vascular congestion is swelling of the lung's blood vessels from raised pressure or too much fluid.
  border: slightly hazy edges of wide vessels and of both hila
  fluid: extra fluid stays inside the vessels and has not yet flooded the lungs
  location: both lungs alike, around the hila and in the upper lungs
  opacity: brighter fuller hila and vessel lines, with the lung between them still dark
  other: often an enlarged heart, and a wide upper mediastinum from swollen veins
  patterns: upper lung vessel lines as wide as the lower ones, or wider
  shape: thick branching vessel lines that spread from the hila like antlers
  texture: busy lung texture with many wide vessel lines near the centre
interstitial_markings:
  definition: Increased interstitial markings are extra fine lines from thickening of the lung's supporting tissue.
  border: thin sharp lines that make the normal vessel edges look hazy
  fluid: fluid or scar thickens the thin walls between the air spaces
  location: both lungs alike, most visible in the lower and outer lungs
  opacity: many faint bright lines that make both lungs look grey
  other: lung markings reach all the way out to the chest wall
  patterns: fine net of bright lines and dots, with short horizontal lines at the lung edge
  shape: thin short lines and tiny dots, with no large patch
  texture: fine or coarse net-like texture spread through the lungs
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
granuloma:
  definition: A granuloma is a small harmless nodule left in the lung by old infection, usually calcified.
  border: very sharp smooth edge, with clear dark lung all around it
  fluid: a dry calcified spot with no fluid in or around it
  location: anywhere inside a lung, often the outer part of the middle or lower lung
  opacity: tiny very bright spot, as bright as bone despite its small size
  other: often comes with calcified lymph nodes in the hilum on the same side
  patterns: one tiny dense bright dot, or a few dots scattered in the lungs
  shape: tiny round dot a few millimetres wide, like a grain
  texture: dense even stone-like texture of calcium within a tiny spot
cavity:
  definition: A cavity is an air-filled hole with a thick wall inside a mass or consolidated lung.
  border: thick bright wall with a sharp or ragged inner edge
  fluid: may hold fluid, with a flat level between air and fluid
  location: inside a mass or consolidation, most often in the upper lung
  opacity: dark centre of air surrounded by a bright ring
  other: the lung around the hole is often bright with infection or tumour
  patterns: one thick bright ring or several, each with a dark hole inside
  shape: round or irregular ring with a thick wall and hollow centre
  texture: smooth dark centre within a dense uneven bright wall
scarring:
  definition: Scarring is a small strand of fibrous tissue left in the lung after infection or injury.
  border: sharp irregular edge, with clear dark lung on both sides
  fluid: a dry strand of scar with no fluid or effusion
  location: lung apex or lung base, often reaching the pleura, one side or both
  opacity: thin bright streak or strand in the dark lung
  other: may pull on the diaphragm or hilum, and does not change over time
  patterns: a few bright lines that run across the normal vessel lines
  shape: thin straight, curved or star-shaped lines in one small area
  texture: coarse streaky texture in one small part of the lung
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
bulla:
  definition: A bulla is a thin-walled pocket of trapped air inside the lung.
  border: sharp hair-thin curved wall around a dark space
  fluid: a pocket of trapped air that normally holds no fluid
  location: upper lung or lung apex, just inside the pleura, one side or both
  opacity: very dark round area inside the lung, darker than normal lung
  other: usually comes with emphysema, and a large one squeezes the lung beside it
  patterns: no vessel lines inside the pocket, with nearby vessels curving around it
  shape: round or oval bubble, from one centimetre to half a lung
  texture: smooth empty black texture inside a thin ring
bronchiectasis:
  definition: Bronchiectasis is lasting widening of the airways, whose walls become thick.
  border: sharp thick airway walls that blur the vessel lines beside them
  fluid: wide airways may hold mucus or small levels of fluid
  location: along the airways from the hila, most often in the lower lungs
  opacity: bright lines and rings with dark air inside them
  other: crowded airways, and some loss of size in that part of the lung
  patterns: parallel bright lines like tram tracks, and clusters of small rings
  shape: wide tubes and rings that do not narrow toward the lung edge
  texture: coarse streaky and bubbly texture in part of the lung
peribronchial_thickening:
  definition: Peribronchial thickening is swelling of the airway walls from inflammation or fluid.
  border: thick slightly hazy walls around the central airways
  fluid: fluid or inflammation swells the airway walls, with no effusion
  location: around the hila in the centre of both lungs
  opacity: small bright rings with dark centres next to the hila
  other: the outer lungs stay clear and may be a little overinflated
  patterns: bright cuffs and streaks that spread out from both hila
  shape: small doughnut rings and short parallel lines of normal width
  texture: streaky busy texture in the central part of the lungs
hyperinflation:
  definition: Hyperinflation means the lungs hold too much air and are larger than normal.
  border: sharp low flat diaphragm that lies below the tenth rib at the back
  fluid: no fluid, only large lungs that hold too much air
  location: both lungs from the apex down to a low diaphragm
  opacity: large dark lungs that fill most of the image
  other: narrow vertical heart, with flat ribs spread wide apart
  patterns: thin vessel lines spread wide apart across more ribs than normal
  shape: large long tall lungs in a barrel-shaped chest
  texture: sparse fine lung texture stretched over a large area
hyperlucency:
  definition: Hyperlucency is a lung, or part of one, that is darker than normal.
  border: gradual change from dark to normal lung, with no pleural line
  fluid: no fluid, only more air or less blood in the dark lung
  location: one whole lung, or the upper parts of both lungs
  opacity: abnormally dark lung, darker than the other side or the lower lung
  other: the hilum may be small, or the soft tissue over that side thin
  patterns: few thin vessel lines that still reach toward the lung edge
  shape: broad dark region shaped like a lobe or a whole lung
  texture: sparse empty lung texture with few fine markings
volume_loss:
  definition: Volume loss is shrinking of a lobe or lung from collapse, scarring or surgery.
  border: sharp fissure or diaphragm edge pulled out of its normal place
  fluid: no fluid is needed, since the lung has only lost its air
  location: one lung or one lobe, with the other lung larger and darker
  opacity: the small lung looks brighter than the lung on the other side
  other: the trachea, heart and hilum are pulled toward the small side
  patterns: crowded ribs and vessel lines on one side, with a raised diaphragm
  shape: one side of the chest is smaller and shorter than the other
  texture: crowded dense lung texture on the shrunken side
bronchovascular_crowding:
  definition: Bronchovascular crowding is normal vessels and airways packed close together by a shallow breath.
  border: slightly hazy vessel edges that overlap above a high diaphragm
  fluid: no fluid, although crowded vessels can look like mild edema
  location: lower lungs and around the hila, on both sides alike
  opacity: mildly brighter lung bases where the vessel lines overlap
  other: comes with low lung volumes and a heart that looks wide
  patterns: normal vessel lines bunched close together in the lower lungs
  shape: short bunched curving lines inside small short lungs
  texture: crowded streaky texture at the bases of both lungs
calcification:
  definition: A calcification is a deposit of calcium in the lung, lymph nodes, pleura or vessels.
  border: very sharp edge around a dense deposit of calcium
  fluid: a dry hard deposit of calcium with no fluid
  location: in a lung, a hilum, the pleura or the wall of the aorta
  opacity: small very bright spot or line, as bright as bone
  other: usually an old harmless change that leaves the lungs otherwise clear
  patterns: one dense bright speck, or several scattered or clustered together
  shape: small dot, lump, plate or thin curved line
  texture: dense grainy stone-like texture of calcium, like bone
obscured_contour:
  definition: The silhouette sign is loss of the heart border or diaphragm edge where dense lung or fluid touches it.
  border: the heart border or the diaphragm edge is blurred or missing
  fluid: fluid or airless lung lies against the heart or the diaphragm
  location: lower lung next to the heart border or the diaphragm, usually one side
  opacity: bright area that merges with the bright heart or diaphragm
  other: points to consolidation, atelectasis or an effusion in the part that touches
  patterns: a normal sharp outline fades out for part of its length
  shape: patch that joins the heart or diaphragm into one shape
  texture: even white texture with no line between lung and heart or diaphragm
