"""Other languages in Latin letters, spelt without accents, since the `letters` disguise takes those off."""
