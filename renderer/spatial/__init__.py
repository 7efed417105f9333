"""An index of boxes, for frusta and rays. It knows no scene."""
