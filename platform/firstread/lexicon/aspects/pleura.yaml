# Model-written; no clinician has reviewed it. "Bright" is white on the film (dense), "dark" is black (air).
pleural_abnormality:
  definition: A pleural abnormality is fluid, air or thickening in the space between the lung and the chest wall.
  border: blunt costophrenic angle, or an abnormal line along the edge of the lung
  fluid: fluid, air or thick tissue may lie in the pleural space
  location: between the lung and the chest wall, at the base, side or apex
  opacity: abnormal bright band or dark rim at the edge of the lung
  other: the lung is pushed away from the ribs or the diaphragm
  patterns: a layer without vessel lines that follows the chest wall
  shape: meniscus, band or crescent along the inside of the ribs
  texture: smooth even texture with no lung markings, outside the lung
pleural_effusion:
  definition: A pleural effusion is fluid collected in the space between the lung and the chest wall.
  border: blunt costophrenic angle and hidden diaphragm, with a smooth curved upper edge
  fluid: fluid pools in the pleural space at the bottom of the chest
  location: lower outer chest at the costophrenic angle, one side or both
  opacity: dense bright white area at the lung base that fades upward
  other: a large one squeezes the lung and pushes the heart to the other side
  patterns: one even bright layer at the base, with no airways or vessel lines inside
  shape: meniscus, a concave curve that climbs the side of the chest wall
  texture: smooth even white texture of fluid with no markings
pneumothorax:
  definition: A pneumothorax is air in the pleural space, which lets the lung fall away from the chest wall.
  border: thin sharp bright line of the lung edge, parallel to the chest wall
  fluid: air rather than fluid in the pleural space, sometimes a flat level below
  location: top and outer edge of the chest, at the lung apex on one side
  opacity: very dark area of air between the lung and the chest wall
  other: the lung shrinks toward the hilum, and one side looks darker than the other
  patterns: no vessel lines beyond the thin line of the lung edge
  shape: dark crescent or rim around the top and side of the lung
  texture: smooth empty black texture with no lung markings
pleural_thickening:
  definition: Pleural thickening is scarring that thickens the lining between the lung and the chest wall.
  border: sharp smooth or wavy inner edge against the dark lung
  fluid: solid thick pleura that does not flow or layer like fluid
  location: along the inner chest wall, at the lung apex or the costophrenic angle
  opacity: bright band between the ribs and the dark lung
  other: may blunt the costophrenic angle or hold dense specks of calcium
  patterns: bright stripe that follows the inside of the ribs
  shape: thin band along the chest wall, or a cap over the lung apex
  texture: smooth even solid texture within a thin band
costophrenic_blunting:
  definition: Costophrenic blunting is loss of the sharp angle where the diaphragm meets the chest wall.
  border: blunt rounded costophrenic angle instead of a sharp dark point
  fluid: a small amount of pleural fluid or scar fills the angle
  location: lower outer corner of the lung at the costophrenic angle, one side or both
  opacity: small bright area filling the dark corner at the lung base
  other: suggests a small pleural effusion or old pleural thickening
  patterns: the outer end of the diaphragm merges with the chest wall
  shape: small meniscus or triangle in the corner above the diaphragm
  texture: smooth even white texture in the corner of the lung
