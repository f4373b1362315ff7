"""The patch classifier and the segmenter of the quad-tree search."""
