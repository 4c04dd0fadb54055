enum { chosen = 40 };
