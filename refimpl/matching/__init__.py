"""From vectors to answers: a linear SVM to name a class, and distances to rank matches."""
