"""Inside-outside re-estimation of a grammar's weights from plain sentences."""
