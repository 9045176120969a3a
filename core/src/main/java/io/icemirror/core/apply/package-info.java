/**
 * The applier, and what it needs from a target.
 *
 * <p>The target itself says how far it has come. So the applier keeps nothing that matters: after
 * any failure, a commit without a reply included, it claims the target again and plans anew.
 */
@NullMarked
package io.icemirror.core.apply;

import org.jspecify.annotations.NullMarked;
