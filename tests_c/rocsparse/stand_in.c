// What Lacuna looks at in a real rocSPARSE: the names that it exports.
int rocsparse_spmm(void) { return -1; }
int NEWEST_CALL(void) { return -1; }
