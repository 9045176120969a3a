/** The objects that users have made in the file, and how their names are resolved. */
@NullMarked
package io.icemirror.warehouse.catalog;

import org.jspecify.annotations.NullMarked;
