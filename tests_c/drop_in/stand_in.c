// Stands for some release of SuiteSparse:GraphBLAS, of which Lacuna reads only the names.
void GrB_init(void) {}
void NEWEST_CALL(void) {}
