"""The attention RNN of the noisy-text paper, and its boosted trees."""
