// Package ports declares what the application needs from external systems. Adapters implement
// these interfaces, and porttest holds the suite that every store passes.
//
// A store method that takes a Batch does no I/O. It queues a statement, and its results arrive in
// its callback or target when the batch is sent. That is how a group of commands costs two round
// trips however many subjects it touches.
package ports
