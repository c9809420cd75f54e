"""Why a step was taken."""
