/**
 * Users' indexes and constraints on mirrored tables, which give way to the source when they must.
 */
@NullMarked
package io.icemirror.warehouse.indexes;

import org.jspecify.annotations.NullMarked;
