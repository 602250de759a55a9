repeated: "This was already handled at {time}, and nothing was changed now. The reply then: {reply}\nTo do it again:"
repeated_unknown: "This was already received at {time} and may have run, so check first. Nothing was changed now.\nTo do it again:"
numbered: '{reply} (Question no. {number})'
withdrawn: That confirmation was withdrawn or is no longer valid, and nothing ran now. Please give the command again.
attachment: (Only the text was read, and no picture or file.)
title: "About “{topic}”\n(This message does not look like a command, and nothing was run for it.)"
untitled: "Skillyard chat\n(This message does not look like a command, and nothing was run for it.)"
download: Download
stop_by_id: 'Please give its id, as in "cancel {id}".'
