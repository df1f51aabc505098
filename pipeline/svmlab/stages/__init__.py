"""The pipeline's steps: plain functions from settings and input folders to an output folder."""
