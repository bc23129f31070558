static inline int cents(int euros) { return 100 * euros; }
