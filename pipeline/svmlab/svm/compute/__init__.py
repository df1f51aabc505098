"""The compiled arithmetic that every solver and every prediction is built from."""
