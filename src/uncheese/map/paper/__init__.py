"""SAGA-ML: Xiao, Southey, Holte and Wilkinson, "Software Testing by Active Learning" (2005)."""
