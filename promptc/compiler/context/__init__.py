"""Context blocks, and the token budget that they share."""
