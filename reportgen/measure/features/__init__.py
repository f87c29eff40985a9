"""What the features tell: where the model fails, and which inputs have moved."""
