"""From TF1's Switch and Merge to branches and loops."""
