"""From a recipe to a release: stages, workers, tables and the report. It knows no physics."""
