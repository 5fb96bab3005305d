"""The pipeline from a recipe to a checked release. It knows no physics."""
