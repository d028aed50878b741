//! rocSPARSE routines: checks arguments, then picks a method and a back end.
