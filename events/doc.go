// Package events is the records that go in and come out, as JSON.
//
// Going in, a [Decoder] parses a message into a student.Record, whose [Fields] are those that its feed
// declares, and a [Reader] turns that into facts or a [Problem]. A [Control] record asks the service to
// act. Coming out are a [Change] of a flag, [Scores], a [Run] and a [Reject].
package events
