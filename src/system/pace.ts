/** A process that does one thing at a time may block on a short program, which spares it Node's streams and sockets. */
export const pace = { blocking: false };
