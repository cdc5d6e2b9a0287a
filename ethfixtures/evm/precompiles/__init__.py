"""The precompiled contracts. `routines` is the way in; each other module loads when first used."""
