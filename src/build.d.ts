/** The package's version, filled in by the build. */
declare const VERSION: string;

/** Tells one build from another. */
declare const BUILD: string;
