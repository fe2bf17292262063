from firstread.models.encoders import create_backbone

Backbone = create_backbone
