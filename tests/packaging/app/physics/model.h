static inline int model(void) { return 20; }
