"""One histogram for a whole image: DoGRSA, and a joint signature of our own."""
