# Model-written; no clinician has reviewed it. "Bright" is white on the film (dense), "dark" is black (air).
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
aspiration:
  definition: Aspiration is food, fluid or stomach contents breathed into the lungs.
  border: hazy edge that may blur the diaphragm or the right heart border
  fluid: inhaled fluid fills the air spaces in the lowest parts of the lung
  location: lower lungs, the right more often than the left, or both
  opacity: patchy bright cloudy areas in the dark lung bases
  other: often comes with atelectasis, a feeding tube or a hiatal hernia
  patterns: bright patches that follow the airways down into the lower lungs
  shape: irregular cloud-like patches or wedges at the lung bases
  texture: fluffy mottled uneven bright texture in the lower lungs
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
copd:
  definition: Chronic obstructive pulmonary disease narrows the airways and traps air, leaving large, dark lungs.
  border: sharp low flat diaphragm, with shallow blunt-looking costophrenic angles
  fluid: no fluid, only air trapped behind narrow airways in both lungs
  location: both lungs as a whole, pressing the diaphragm down
  opacity: large abnormally dark lungs on both sides of a small heart
  other: narrow vertical heart, wide rib spaces and large central pulmonary arteries
  patterns: thin sparse vessel lines in the outer lungs, with coarse lines at the bases
  shape: large long overinflated lungs and a barrel-shaped chest
  texture: sparse dark upper lung texture with coarse streaks lower down
heart_failure:
  definition: Heart failure is weak pumping that enlarges the heart and backs fluid up into the lungs.
  border: hazy vessel edges and blunt costophrenic angles on both sides
  fluid: fluid in both lungs, with pleural effusions on both sides
  location: the heart, both hila and the lower parts of both lungs
  opacity: large bright heart shadow with hazy bright lungs around it
  other: wide upper lung vessels, and often a pacemaker or sternotomy wires
  patterns: enlarged heart, symmetric haze from the hila and short lines at the lung edge
  shape: large wide heart with a butterfly of haze on both sides
  texture: hazy busy lung texture with wide blurred vessel lines
tuberculosis:
  definition: Tuberculosis is a slow bacterial infection that typically damages the upper lungs.
  border: hazy edges when active, sharp irregular edges once it has healed
  fluid: infected fluid in the upper lung, sometimes a pleural effusion on one side
  location: lung apex and upper lung, on one side or both
  opacity: patchy bright areas in the upper lung, often with dark cavities
  other: scars pull the hilum upward, and lymph nodes may be large or calcified
  patterns: mixed bright patches, small spots and streaks, or countless tiny dots
  shape: irregular patches and thick-walled rings near the lung apex
  texture: coarse spotty and streaky texture in the upper lung
granulomatous_disease:
  definition: Old granulomatous disease is a healed infection that has left calcified spots in the lungs and lymph nodes.
  border: very sharp edges around each small calcified spot
  fluid: dry healed calcified spots with no fluid or effusion
  location: scattered in the lungs, and in lymph nodes of the hila and mediastinum
  opacity: several tiny very bright spots, as bright as bone
  other: the lungs between the calcified spots are clear and of normal size
  patterns: dense bright dots in the lung together with dense lumps in the hilum
  shape: tiny round dots in the lungs and small lumps in the hila
  texture: dense stone-like specks of calcium on a normal lung texture
interstitial_lung_disease:
  definition: Interstitial lung disease is widespread inflammation or scarring of the lung's supporting tissue.
  border: shaggy hazy edges of the heart border, the diaphragm and the vessels
  fluid: thick inflamed or scarred lung tissue, usually with no pleural effusion
  location: both lungs, mostly the lower and outer parts
  opacity: widespread bright lines and haze that make both lungs look grey
  other: the lungs become smaller, while the heart size may stay normal
  patterns: net of bright lines and tiny dots, later with dark honeycomb holes
  shape: fine lines, dots and small rings spread through small lungs
  texture: coarse net-like or ground-glass texture through both lungs
malignancy:
  definition: Malignancy is cancer that began in the chest or has spread there from elsewhere.
  border: spiky or lobed edge in lung cancer, sharp round edges in metastases
  fluid: solid tumour, often with a pleural effusion on one side
  location: in a lung or hilum, often the upper lung, or scattered through both lungs
  opacity: dense bright lump or several bright spots in the dark lung
  other: may enlarge lymph nodes, collapse a lobe or destroy a rib
  patterns: one large bright lump, or many round spots of different sizes
  shape: irregular lobed lump, or many round balls in both lungs
  texture: dense solid texture of tumour, sometimes with a dark hollow centre
sarcoidosis:
  definition: Sarcoidosis is an inflammatory disease that enlarges the chest's lymph nodes and can scar the upper lungs.
  border: sharp lobed outer edges of both enlarged hila
  fluid: solid lymph nodes and tiny lung spots, rarely any pleural fluid
  location: both hila, the right side of the trachea and the upper and middle lungs
  opacity: large bright hila on both sides, with faint bright dots in the lungs
  other: late scarring pulls both hila upward and shrinks the upper lungs
  patterns: symmetric enlarged hila, with tiny spots and lines spreading into the lungs
  shape: lumpy potato-shaped hila that stand apart from the heart
  texture: fine spotty and net-like texture in the upper and middle lungs
ards:
  definition: Acute respiratory distress syndrome is severe injury that floods both lungs without heart failure.
  border: hazy edges everywhere, hiding the heart border and the diaphragm
  fluid: fluid leaks into the air spaces of both lungs, with little pleural effusion
  location: both lungs from top to bottom, reaching the outer lung edge
  opacity: widespread dense bright lungs, up to a complete white-out
  other: normal heart size, usually with a breathing tube and other lines
  patterns: merging bright patches in both lungs, with dark branching airways inside
  shape: large cloud-like patches that fill most of both lungs
  texture: fluffy and ground-glass bright texture through both lungs
pulmonary_hypertension:
  definition: Pulmonary hypertension is high pressure in the lung's arteries, which enlarges them and the right heart.
  border: sharp smooth bulging edges of the central pulmonary arteries
  fluid: no fluid in the lungs, only high pressure inside their arteries
  location: both hila, and the left heart border just below the aortic knob
  opacity: large bright hila with darker lungs toward the edges
  other: the right heart is enlarged, lifting the tip of the heart
  patterns: wide central arteries that narrow abruptly, like a pruned tree
  shape: large rounded arteries at the hila and a bulge below the aortic knob
  texture: smooth even central arteries with sparse outer lung texture
