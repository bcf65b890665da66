"""Language models, served and in process, and the sentence encoder."""
