"""Trees, grids and state diagrams, laid out as text, SVG and DOT. They know no grammar."""
