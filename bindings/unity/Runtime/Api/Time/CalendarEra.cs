#nullable enable

namespace Keel
{
    /// <summary>A way to show a run of years. It lasts until the next era begins.</summary>
    public readonly struct CalendarEra
    {
        /// <summary>Describes an era.</summary>
        public CalendarEra(string name, int? firstYear = null, int? offset = null, bool isBackward = false) =>
            (Name, FirstYear, Offset, IsBackward) = (name, firstYear, offset, isBackward);

        /// <summary>Its name, such as AD.</summary>
        public string Name { get; }

        /// <summary>Its first year, which every era but the first needs.</summary>
        public int? FirstYear { get; }

        /// <summary>
        /// A year is shown as this plus the year, or minus it if backward. By default the era starts at 1.
        /// </summary>
        public int? Offset { get; }

        /// <summary>Whether its years count down, as those BC do.</summary>
        public bool IsBackward { get; }
    }
}
