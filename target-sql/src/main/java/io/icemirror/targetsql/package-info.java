/** What the job and the commands see of a target that speaks SQL. */
@NullMarked
package io.icemirror.targetsql;

import org.jspecify.annotations.NullMarked;
