#nullable enable
using System;
using System.Text;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>A column with a text in each row.</summary>
    public sealed unsafe class TextColumn
    {
        [ThreadStatic]
        private static byte[]? scratch;

        internal TextColumn(TableColumn column) => Column = column;

        /// <summary>Its name, its table and its changes.</summary>
        public TableColumn Column { get; }

        private Table Table => Column.Table;

        /// <summary>One row's text.</summary>
        public string this[uint row]
        {
            get => Encoding.UTF8.GetString(Bytes(row));
            set => Write(&row, 1, false, value);
        }

        /// <summary>Copies one row's text to your own memory, and gives its length.</summary>
        public int Read(uint row, Span<char> text)
        {
            ReadOnlySpan<byte> bytes = Bytes(row);
            int length = Encoding.UTF8.GetCharCount(bytes);
            if (length > text.Length)
            {
                throw new KeelException(
                    KeelStatus.BufferTooSmall, $"the text has {length} characters, and there is room for {text.Length}");
            }
            return length == 0 ? 0 : Encoding.UTF8.GetChars(bytes, text);
        }

        /// <summary>Gives every row one text.</summary>
        public void Fill(string text) => Write(null, Calls.AllRows, false, text);

        /// <summary>Gives some rows one text. <paramref name="skipGone"/> passes over ids that name no row.</summary>
        public void Fill(ReadOnlySpan<uint> rows, string text, bool skipGone = false)
        {
            fixed (uint* ids = rows)
            {
                Write(ids, (nuint)rows.Length, skipGone, text);
            }
        }

        private ReadOnlySpan<byte> Bytes(uint row)
        {
            byte[] bytes = scratch ??= new byte[256];
            while (true)
            {
                nuint length;
                fixed (byte* first = bytes)
                {
                    if (Table.Fitted(
                        keel_table_read_text(Table.Handle, Column.Id, row, first, (nuint)bytes.Length, &length)))
                    {
                        return bytes.AsSpan(0, (int)length);
                    }
                }
                Calls.Reserve(ref bytes, length + 1);
                scratch = bytes;
            }
        }

        private void Write(uint* rows, nuint rowCount, bool skipGone, string text)
        {
            using var value = new Utf8(text, nameof(text));
            Table.Check(keel_table_write_text(
                Table.Handle, Column.Id, rows, rowCount, Table.Flags(skipGone), value.Bytes, value.Length));
        }
    }
}
